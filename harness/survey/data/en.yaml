# The page's words and the distractors in English. All of it is model-written, and no person has validated it.
direction: ltr
page:
  title: Which word fits the gap?
  instructions: >-
    Each question is a short text with a gap in its second sentence. Read the whole text, then choose the word or
    phrase that fits the gap best. Go with your first impression, and please take part only once.
  minutes: "Minutes needed: about {minutes}."
  privacy: This page sends nothing anywhere. At the end you save your answers as a file.
  progress: "Answered: {answered} of {total}"
  participant: "Your code:"
  save: Save my answers
  final: Saved answers cannot be changed.
  unanswered: "Not answered:"
  next: Next unanswered question
  nothing: Nothing was answered. No file was saved.
  save_anyway: Save without them
  longer: "Other unsaved answers in this browser: {answered} of {total}. Are they yours?"
  saved: "Thank you. Please send this file to the person who invited you:"
  copy: If no file was saved, copy this text and send it instead.
  copy_all: Copy the whole text
  copied: Copied.
  again: Download the file again
  answer_the_rest: Answer the remaining questions
  close: Close this list
  moved: These answers were continued in another tab. Nothing is lost.
  who: Someone has already answered in this browser. Are you someone new? Choose a code only if it is yours.
  someone_new: Start as someone new
  go_on: Go on as
  save_again: Download the file again for
  was_saved: "Answered and saved: {answered} of {total}"
  other_list: Answered other questions of this survey
  restart: Start again for another participant
  no_storage: This browser does not keep your progress. Please finish without closing or reloading the page.
  no_script: This page needs JavaScript to save your answers. Please open it in a web browser.
# Context, Arg1, Arg2.
distractors:
  temporal:
    - [Our building has two lifts., I was waiting on the third floor., A neighbour called my name.]
    - [Nadia walks to the office most mornings., She was halfway across the bridge., Her phone rang.]
    - [We ate on the balcony last night., My father was pouring the tea., The doorbell rang.]
    - [The lecture began at ten., It had been going for twenty minutes., A pigeon flew in through the window.]
    - [I spent Saturday sorting out the attic., I had just opened the last box., I heard a knock downstairs.]
    - [The twins grew up on a farm., They were about six years old., They first saw the sea.]
    - [Daniel took the night train., He was on the second chapter of his novel., The conductor came in.]
    - [My sister is expecting a parcel., It should arrive on Monday., The post office opens again.]
    - [The town has one bakery., It is busiest at seven in the morning., The first loaves come out.]
    - [I still have my first camera., I bought it in 2009., I was living in Lisbon.]
  expansion:
    - [We booked the hotel online., Our room was small., It was the smallest in the building.]
    - [I tried the new soup recipe., It came out well., It was the best thing I have cooked all year.]
    - [Maya joined the choir in spring., She has a good voice., She has an exceptional one.]
    - [The museum opened a new wing., Many people came on the first day., There were over five thousand of them.]
    - [I met our new colleague today., We come from the same city., We come from the same street.]
    - [My uncle showed us his clock., It is very old., It dates from 1790.]
    - [The results came out this morning., Tom did well., He came top of his year.]
    - [We went up to the lake in March., The water was cold., It was freezing.]
    - [I asked the librarian about the author., She has read several of his books., She has read all of them.]
    - [A new family has moved in next door., They speak a few languages., They speak six.]
