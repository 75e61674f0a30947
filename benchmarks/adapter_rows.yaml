# Model-written and model-labelled for this project, and not checked by people. All names and figures are invented.
# These rows teach the shipped adapter what the corpora lack: facts and questions on the topic, casual remarks, and
# replies such as "I agree, but..." under a long claim. Each text may stand under its topic's claim, long claim or target.
topics:
  - claim: The town should add fluoride to its water.
    long: Tooth decay is rising among local children. Some residents do not want anything added to what they drink. The town should add fluoride to its water.
    target: fluoride in tap water
    support: ["Since the next county started, fillings among five-year-olds there have fallen by a third.", "can't believe we're still letting conspiracy cranks decide our kids' dental health smh", "I get the worry about choice, but the benefit to poor families settles it for me."]
    attack: ["A review found mottled teeth in one in eight children who drank treated water.", "Keep your chemicals out of my kettle, thanks. #MyWaterMyChoice", "Healthy teeth matter, of course, but dosing everybody is no way to get them."]
    neutral: ["The water board meets on 4 May to hear evidence on fluoride.", "Fluoride is a mineral that occurs in some rocks and soils.", "Does a jug filter take the fluoride out?", "Dentists back the plan, while a residents' group has gathered 900 signatures against it."]
  - claim: The old harbour should be turned into flats.
    long: The harbour has stood empty since the ferry left. A developer has offered to build 400 flats there, and to repair the sea wall. The council should accept the offer.
    target: the harbour development
    support: ["My daughter is 31 and still lives with us. Build the things.", "Oh no, we might lose a lovely view of rusting sheds and pigeons. How would we cope", "The scheme would bring 600 jobs and pay for flood defences that the town cannot afford."]
    attack: ["More glass boxes for investors who'll never set foot here. Great.", "The site has flooded four times in ten years, and insurers refuse to cover it.", "We do need homes, but not one of these will be affordable to anybody local."]
    neutral: ["The harbour was built in 1862 and covers eleven acres.", "Anyone got a link to the drawings for the flats?", "A spokesman for the developer declined to comment on Monday.", "I used to go crabbing off that wall with my grandad."]
  - claim: Companies should move to a four-day week.
    long: Many workers say that they are exhausted. Trials of shorter hours have been run in several countries. Employers should offer a four-day week with no loss of pay.
    target: the four-day week
    support: ["Sick days dropped by half at the firms that tried it, and revenue held steady.", "three day weekend every week?? sign me UP", "Nobody gets anything done on a Friday afternoon anyway."]
    attack: ["Try running a care home on that. This is a fantasy for people with laptops.", "Two thirds of the staff reported more stress from squeezing the same work into fewer days.", "Nice idea on paper, but my customers would just go elsewhere."]
    neutral: ["Sixty-one companies are taking part in the four-day week trial, which ends in June.", "Would the day off be the same for everyone?", "The five-day week became common in the 1930s.", "Some of my colleagues love the idea and some hate it. I go back and forth."]
  - claim: Wolves should be brought back to the highlands.
    long: Deer have no natural predator in the highlands. Wolves lived there until three hundred years ago. The government should release a small number, and pay farmers for any losses.
    target: the return of wolves
    support: ["Where wolves came back, young trees grew along the rivers for the first time in decades.", "We wiped them out, so we owe it to them. #rewilding", "I keep sheep myself, and I still think it's the right thing to do."]
    attack: ["Easy to cheer for wolves from a flat in the city. You won't be picking up the dead lambs.", "Farmers across the border lost 11,000 animals to packs last year.", "What could possibly go wrong with letting predators loose next to a primary school"]
    neutral: ["An adult wolf weighs about forty kilograms.", "Documentary about the wolf plan on at 9 tonight", "Which valley are they thinking of?", "The minister said that no decision on wolves had been taken."]
  - claim: Mayor Okafor deserves a second term.
    long: Mayor Okafor has been in office for four years. She rebuilt the market and raised local taxes. Voters should give her a second term.
    target: Mayor Okafor
    support: ["Finally someone at city hall who keeps her word. Four more years! #TeamOkafor", "The attacks on her are pathetic. They've got nothing and they know it.", "Just signed up to knock on doors for Okafor this weekend, who's coming?"]
    attack: ["Another day, another lie from the mayor's office. #OkaforOut", "Where did the market money go, Madam Mayor? Still waiting for those receipts", "I'd vote for a traffic cone before her. Go Brandt!"]
    neutral: ["Mayor Okafor will speak at the library at 6 pm on Thursday.", "Okafor, 54, was a pharmacist before she entered politics.", "Is the mayoral debate being streamed anywhere?", "A new poll has Okafor on 44 percent and Brandt on 43."]
  - claim: Phones should be banned in schools.
    long: Most pupils now carry a smartphone. Each school sets its own rules on them. There should be a national ban on phones during the school day.
    target: a ban on phones in schools
    support: ["We locked them away in September and the playground is noisy again. Best thing we ever did.", "Marks rose most among the weakest pupils once phones were removed.", "Kids survived for centuries without texting mum at lunch."]
    attack: ["My son is diabetic and his phone reads his monitor. Hands off.", "lol yeah because banning stuff always works on teenagers", "They are a distraction, sure, but teaching children to handle them beats hiding them."]
    neutral: ["Nine in ten twelve-year-olds own a phone, according to the survey.", "Would smart watches count too?", "The education committee published its timetable for the phone inquiry.", "Our school sent a letter about phones but I haven't read it yet."]
  - claim: The country should build a new airport runway.
    long: The main airport is full for most of the day. A third runway would take ten years to build, and two villages would have to go. Parliament should approve it.
    target: the new runway
    support: ["Every year we dither, the flights and the jobs go abroad.", "Circled for 40 mins AGAIN tonight. Just pour the concrete already", "It's sad for the villages, but the whole economy depends on it."]
    attack: ["Another 300,000 people would live under noise that is known to harm sleep.", "They'll have to drag me out of my house first. #NoThirdRunway", "Billions so that rich people can fly to lunch. Priorities, eh?"]
    neutral: ["The runway would be 3,500 metres long and lie north of the present two.", "When does the consultation on the runway close?", "Shares in the airport's owner were unchanged after the announcement.", "Supporters point to jobs and opponents to noise, and both will give evidence next week."]
  - claim: Cash should be phased out.
    long: Fewer people pay with notes and coins each year. Keeping them in circulation is costly. The state should phase out cash within ten years.
    target: a cashless society
    support: ["Haven't touched a coin in three years and don't miss it one bit", "Robberies of shops fell sharply once the tills were empty.", "The only people who really need banknotes are tax dodgers."]
    attack: ["Card machines down all over town today. Guess who could still buy lunch #CashIsKing", "About two million older people have no other way to pay.", "Do you really want a bank to have a record of everything you ever buy?"]
    neutral: ["Cash was used for 14 percent of payments last year.", "What happens to old notes when they're withdrawn?", "The central bank will publish a paper on the future of cash in the spring.", "I use both, and have no strong feelings about it."]
  - claim: Zoos do more good than harm.
    long: Zoos keep wild animals for people to see. They also run breeding programmes. On the whole, they do more good than harm, and should keep their public funding.
    target: zoos
    support: ["The oryx would be extinct today if keepers had not bred it.", "Took the kids to see the giraffes and now my eldest wants to be a vet. Love this place", "Some are badly run, but closing the good ones would be a disaster for rare species."]
    attack: ["Watched a polar bear pace the same ten steps for an hour. Never again.", "Elephants in captivity live half as long as those in reserves.", "Prisons with a gift shop. #EmptyTheCages"]
    neutral: ["The zoo opens at ten and closes at five in winter.", "There are about 300 licensed zoos in the country.", "How do zoos move a rhino from one country to another?", "The first chapter traces zoos back to royal menageries."]
  - claim: Rents should be capped by law.
    long: Rents have risen faster than wages for a decade. Landlords say that their costs have risen too. The law should limit increases to three percent a year.
    target: rent control
    support: ["Landlord just put it up 22% for the same mouldy flat. Something has to stop these people.", "Tenants under the cap were far less likely to be forced out of their neighbourhood.", "Homes are for living in, not for milking. #RentFreezeNow"]
    attack: ["The number of flats on offer fell by half in the year after the cap came in.", "Has nobody here opened an economics textbook?", "I rent and I'm struggling, but this would only make it harder to find a place. Build more."]
    neutral: ["The average rent for two bedrooms is 1,240 a month.", "Would the cap apply to lodgers as well?", "The rent bill gets its second reading on Friday.", "Economists are divided over the effects of rent caps."]
  - claim: Self-driving cars should be allowed on public roads.
    long: Several firms have cars that drive without a person at the wheel. So far they may run only on test tracks. They should be allowed on public roads from next year.
    target: self-driving cars
    support: ["They don't drink, text or fall asleep, which is more than I can say for my neighbours.", "As a blind person I cannot wait for this.", "Over twenty million miles they had far fewer injury crashes than people did."]
    attack: ["One of them dragged a pedestrian six metres, and the company hid the video.", "My printer doesn't even work and you want software doing 70 next to my kids", "Maybe one day, but the technology is nowhere near ready."]
    neutral: ["The cars use cameras, radar and laser scanners to find their way.", "Saw one of those driverless test cars on a trailer this morning", "Who issues the permits for driverless cars?", "Three states have laws on driverless cars, and five more are drafting them."]
  - claim: The strike by the rail workers is justified.
    long: Rail workers have had no pay rise for three years. Their union has called six days of strikes. The strike is justified, and the public should back it.
    target: the rail strike
    support: ["Walked 5 miles to work and I'd do it again. Solidarity! #SupportTheStrike", "The bosses took record bonuses while guards queue at food banks.", "It's a pain for me, but what else are they supposed to do?"]
    attack: ["Missed my hospital appointment thanks to people who earn twice what I do. Cheers.", "Sack the lot and automate it", "Pubs and shops near the stations lost a fifth of their takings, and some will not reopen."]
    neutral: ["No trains will run before 7 am on strike days.", "Can I get a refund if my ticket is for a strike day?", "Talks between the union and the operators resume tomorrow.", "The union's leader said that the offer was too low, and the minister said that it was final."]
  - claim: Sugary drinks should be taxed.
    long: One child in three is overweight. Soft drinks are a large source of sugar. They should be taxed, and the money spent on school sport.
    target: the sugar tax
    support: ["Makers cut the sugar in their drinks by almost half to avoid the levy.", "We tax cigarettes, and this stuff does as much damage.", "I pull rotten teeth out of toddlers every week. Bring it on."]
    attack: ["Nanny state strikes again. Let me drink what I like", "The poorest families pay most of it, and obesity has not fallen at all.", "I'm all for healthy kids, but this is just a cash grab."]
    neutral: ["A can of cola holds about 35 grams of sugar.", "Is fruit juice included in the tax?", "The tax on drinks would be collected from makers and importers.", "Writing my dissertation on the sugar tax, send coffee"]
  - claim: Senator Vale would make a good president.
    long: Senator Vale has served for twelve years. He promises lower taxes and a smaller government. He would make a good president.
    target: Senator Vale
    support: ["The only one on that stage who answered the question. #Vale4President", "Say what you like about him, he has never once sold us out.", "Funny how the press digs through his bins and lets the other lot off. They're scared of him"]
    attack: ["This man couldn't run a bath. #NeverVale", "He voted against the veterans' bill and then posed with them for a photo. Shameless.", "If Vale wins I'm moving abroad"]
    neutral: ["Vale is due to visit three states this week.", "How old is Senator Vale?", "WATCH: Vale and Moreno take questions from students", "The senator's campaign has named a new press secretary."]
  - claim: Organised religion is a force for good.
    long: Fewer people attend services than a generation ago. Congregations still run many schools and charities. Organised religion is a force for good in society.
    target: organised religion
    support: ["When I lost my job it was the parish that fed us, and nobody else came.", "So blessed to be back with my church family this morning. He is faithful! #grateful", "People who attend services give more, volunteer more and live longer."]
    attack: ["Imagine needing a man in a robe to tell you not to be cruel. #freethinker", "They covered up abuse for fifty years and still lecture us on morals.", "There are kind believers, but the institutions have held back every reform."]
    neutral: ["The census asks about religion in question 16.", "What's the difference between a chapel and a church?", "The course compares the calendars of five religions.", "Roadworks outside the cathedral until March."]
  - claim: Wind farms should be built along the coast.
    long: The region imports most of its power. Its coast is among the windiest in the country. Two hundred turbines should be built there.
    target: wind farms
    support: ["Cheapest electricity there is, and no dictator can turn it off.", "honestly I think they look beautiful", "Better a turbine on the horizon than smoke in my children's lungs. #CleanEnergy"]
    attack: ["Not a breath of wind all week and they produced next to nothing. What a con.", "Surveys found hundreds of dead seabirds under the existing turbines.", "I want green power as much as anyone, just not at the price of our last wild coast."]
    neutral: ["Each turbine is 180 metres tall and has three blades.", "How do they get the cables ashore?", "Bids for the wind farm are due by the end of October.", "The firm that would build the turbines is based in Denmark."]
  - claim: The voting age should be lowered to sixteen.
    long: Sixteen-year-olds may work and pay tax. They may not vote until they are eighteen. The voting age should be lowered to sixteen for all elections.
    target: votes at sixteen
    support: ["They'll live with the results longest, so why shouldn't they have a say?", "Those who first voted at sixteen kept voting more often as adults.", "My students know more about politics than half my relatives tbh"]
    attack: ["At sixteen I'd have voted for whoever my mates did.", "Too young to buy a beer but old enough to pick a government. Sure.", "A cynical trick by a party that can't win with grown-ups."]
    neutral: ["The voting age was last changed in 1969.", "About 1.5 million people are aged sixteen or seventeen.", "Which countries let you vote at 16?", "I can see good arguments on both sides of the voting age question."]
  - claim: Police should use facial recognition.
    long: Cameras can now match faces in a crowd against a list of suspects. The police have tried them at two stadiums. They should be used in all city centres.
    target: facial recognition by the police
    support: ["It caught a man who had been wanted for rape for nine years.", "Nothing to hide, nothing to fear.", "Privacy matters, but so does walking home safely, and I'll take the cameras."]
    attack: ["Four in five of its alerts pointed to an innocent person.", "1984 was not meant as a manual #BanTheScan", "And when the next government wants to find everyone who went to a protest?"]
    neutral: ["The system compares each face with a list of about 9,000 images.", "How long do they keep the pictures?", "A court will hear the case on facial recognition in January.", "The force bought the software from a Japanese supplier."]
  - claim: Working from home is better than the office.
    long: Many staff have worked from home for years. The firm now wants them back for four days a week. Staff should stay free to work from home.
    target: working from home
    support: ["Two hours a day back with my kids. You'll have to prise this from my cold dead hands", "Commuted in today to sit on video calls. So glad we're collaborating", "Output per person rose by 13 percent among those who stayed home."]
    attack: ["Our juniors are learning nothing, because there's nobody to overhear.", "Haven't spoken to a human in four days and I'm losing my mind", "It suits people with a spare room, but for the rest of us it's miserable."]
    neutral: ["About a quarter of employees work from home on some days.", "Can anyone recommend a desk for a small home office?", "The policy on remote work is on page 12 of the handbook.", "It depends entirely on the job and on the person."]
  - claim: Fireworks should not be sold to the public.
    long: Anyone over eighteen can buy fireworks. Complaints about noise have doubled. Their sale should be limited to licensed displays.
    target: a ban on selling fireworks
    support: ["Third night running my dog has been shaking under the bed. Enough.", "Hospitals treated 2,000 people for burns in one week, half of them children.", "Why on earth do we sell explosives in supermarkets?"]
    attack: ["Killjoys won't rest until everything fun is illegal", "Where sales were stopped, people bought far more dangerous ones on the black market.", "I feel for pet owners, but punish the idiots and leave families alone."]
    neutral: ["Fireworks are sorted into four classes by their power.", "Are sparklers counted as fireworks?", "The petition on fireworks will be debated on Monday.", "The display in the park starts at half past seven."]
  - claim: Gene-edited crops should be approved.
    long: Scientists can now change single genes in wheat and rice. Such crops may not be sold here. The rules should be relaxed so that farmers can grow them.
    target: gene-edited crops
    support: ["The edited potatoes needed 80 percent less spraying.", "People go hungry while well-fed activists trample test fields. Infuriating.", "We've been changing plants' genes for ten thousand years, this is just more precise"]
    attack: ["Once it's in the wild you can't call it back. #NoFrankenfood", "Four companies would end up owning every seed we plant.", "The science may be fine, but I don't trust the people selling it, so no."]
    neutral: ["Gene editing alters a plant's own DNA at a chosen place.", "Is gene editing the same thing as GM?", "The field trial of edited wheat is in its second year.", "The agency received 6,400 responses on edited crops, and will summarise them in May."]
  - claim: The city should host the world games.
    long: The city has been invited to bid for the world games. It would need a new stadium and a tram line. The council should make a bid.
    target: the bid for the world games
    support: ["Would be the best summer this place has ever seen! #BackTheBid", "The last host gained a metro line and a million more visitors a year.", "So tired of the moaners. Let's have some ambition for once."]
    attack: ["Can't fix a pothole but there's two billion for a sports day", "Every host since 1960 has overrun its budget.", "I love sport, but we'd be paying this off for thirty years."]
    neutral: ["Four cities are expected to bid, and the winner will be named in 2031.", "Where would the swimming be held?", "The games last for seventeen days.", "The bid committee has twelve members, and is chaired by a former rower."]
  - claim: Trade unions are good for workers.
    long: Union membership has halved in forty years. Some want to make it easier to organise. The law should give unions access to every workplace.
    target: trade unions
    support: ["Enjoying your weekend? You know who to thank. #UnionStrong", "Members earn about a tenth more than others in the same job.", "My rep saved my job when nobody else would listen."]
    attack: ["Paid dues for 20 years and all I got was a diary", "They protect the lazy and hold everyone else to ransom.", "They had their place a century ago, but now they just drive factories abroad."]
    neutral: ["The largest union has 1.2 million members.", "How do I find out which union covers my job?", "The unions' annual congress opens on Sunday.", "He wrote a history of the dockers' union in 1988."]
  - claim: Masks should be required in hospitals.
    long: Hospitals dropped their mask rules two years ago. Flu and other viruses fill the wards each winter. Staff and visitors should have to wear masks from November to March.
    target: mask rules
    support: ["My wife is on chemo. It's a bit of paper on your face, just wear it.", "Infections caught on the wards rose by a quarter after the rule was lifted.", "Amazing how many tough guys are defeated by a small piece of cloth #MaskUp"]
    attack: ["Not putting that muzzle on ever again #IWillNotComply", "I'm deaf and rely on reading lips. Those years were a nightmare.", "The best trials found no clear difference, so this is theatre."]
    neutral: ["Masks are available at the main entrance.", "Does the rule on masks cover the car park and the cafe?", "The trust will review its guidance on masks every month.", "Surgical masks have three layers and come in boxes of fifty."]
  - claim: Inheritance tax should be abolished.
    long: Large estates are taxed at forty percent. The tax raises about one percent of public revenue. It should be abolished.
    target: abolishing inheritance tax
    support: ["Taxed when you earn it, taxed when you spend it, taxed when you die. Daylight robbery.", "Families have had to sell farms that they worked for generations to pay the bill.", "The really rich never pay it anyway, so scrap it."]
    attack: ["Won't somebody think of the millionaires' children", "Ending it would hand seven billion a year to the richest four percent.", "Nobody likes it, but I'd rather tax windfalls than wages."]
    neutral: ["Inheritance tax is due six months after a death.", "Do gifts count towards the threshold?", "The chancellor would not say whether the budget will mention inheritance tax.", "Twenty-four countries tax estates, at differing rates."]
  - claim: Video games are good for children.
    long: Children play video games for about ten hours a week. Many parents worry about it. On balance, games are good for children, and schools should make use of them.
    target: video games for children
    support: ["My shy kid made his first real friends building castles online.", "Children who played did better on tests of memory and attention.", "Same panic as with comics and rock music. The kids are fine"]
    attack: ["Took the console away and got my son back within a week.", "They're slot machines with cartoon graphics, built to hook eight-year-olds.", "A few may teach something, but most just eat sleep and homework."]
    neutral: ["Games carry age ratings from 3 to 18.", "Which console do most ten-year-olds have?", "The study of children's gaming will follow 2,000 families for five years.", "Research on games and children has given mixed results."]
  - claim: The country should send more foreign aid.
    long: The country spends half a percent of its income on aid. It once promised to spend more. The aid budget should be raised, even if other spending must fall.
    target: foreign aid
    support: ["A few pennies each bought vaccines that saved a million children.", "Ashamed that one of the richest nations on earth is haggling over famine relief", "Some gets wasted, yes, but the answer is to do it better and not to walk away."]
    attack: ["Charity begins at home. Look after our own pensioners first!", "Auditors could not trace a third of the money.", "Sixty years of handouts, and the dictators have never had nicer cars."]
    neutral: ["Most aid goes through international bodies.", "Does military help count as aid?", "The aid figures for last year come out on Wednesday.", "I don't know enough about where the aid goes to say."]
  - claim: Electric scooters should be banned from the city.
    long: Rental scooters arrived three years ago. There are now five thousand of them. The city should end the scheme, and ban them from its streets.
    target: a ban on electric scooters
    support: ["Nearly flattened on the pavement AGAIN. Get rid of them.", "Head injuries at the emergency ward have tripled since they arrived.", "I use a wheelchair and can't get down my own street for the things."]
    attack: ["Cars kill people every day but sure, scooters are the problem", "It's the only way I can get home from a late shift.", "They're badly parked, I admit, but that calls for racks and not for a ban."]
    neutral: ["The scooters are limited to 20 km/h.", "Do you need a licence to ride one?", "Residents vote on the scooters on 2 April.", "Three firms rent out scooters in the city."]
  - claim: Coach Lindqvist should stay.
    long: The team has won four of its last twenty matches. Coach Lindqvist has two years left on his contract. The club should keep him.
    target: Coach Lindqvist
    support: ["Half the squad injured and he's still got them fighting. Give the man time", "Short memories round here. Who got us promoted? #InLindqvistWeTrust", "The owners are the problem, not him."]
    attack: ["No plan, no passion, no clue. Taxi for Lindqvist", "Lovely bloke, but he's out of his depth.", "Ah yes, another defender on when we're two down. Genius."]
    neutral: ["Lindqvist's press conference has been moved to 2 pm.", "Where did he coach before this?", "The coach has named an unchanged side for Saturday.", "The board meets next week to discuss the coach's position."]
  - claim: Museums should return looted artefacts.
    long: Many objects in national museums were taken in colonial wars. Their countries of origin have asked for them. Museums should give them back.
    target: returning looted artefacts
    support: ["If I nick your telly and keep it nicely dusted, it's still your telly.", "People should not need a visa to see their own ancestors' work.", "I'd miss them, but they were never ours. #GiveThemBack"]
    attack: ["Several of the pieces that were sent back have since vanished into private hands.", "Start down that road and every gallery in the world is empty.", "Return them to whom? The kingdom that made them hasn't existed for centuries."]
    neutral: ["The museum holds about 900 of the bronzes.", "Which room are the disputed carvings in?", "A panel will report on the claims for return next year.", "The ambassador and the museum's director met on Tuesday, and neither spoke to the press."]
  - claim: Nobody should have to do military service.
    long: The army is short of recruits. Some propose a year of service for every eighteen-year-old. Service should stay voluntary.
    target: ending conscription
    support: ["The state doesn't own my son.", "Generals themselves say that unwilling recruits are more trouble than use.", "Always the over-60s who are keenest to send teenagers to the barracks"]
    attack: ["My year in uniform was the making of me, and everyone should do one.", "With a neighbour like ours, volunteers alone will never be enough.", "Freedom is lovely, but somebody has to defend it, and that duty should be shared."]
    neutral: ["Conscripts in the region serve between six and twelve months.", "Would students be able to put it off?", "The defence review has a chapter on national service.", "My uncle did his service in the navy, I think."]
  - claim: Cryptocurrency is the future of money.
    long: Millions of people own digital coins. Few shops accept them. The government should treat them as legal tender.
    target: cryptocurrency
    support: ["Sent money to my mum overseas in 10 seconds for pennies. Banks are finished", "Bought the dip again. See you on the moon #HODL", "Where inflation runs at 100 percent, it has saved people's life savings."]
    attack: ["It's a pyramid scheme that burns as much power as a country.", "Fifteen years on and the only use anybody has found is ransom", "Clever technology, but three in four small buyers lost money."]
    neutral: ["The first coin was issued in 2009.", "Can someone explain what a wallet actually is?", "The regulator is consulting on rules for crypto exchanges.", "Crypto prices were little changed on Friday."]
  - claim: The speed limit in towns should be lowered.
    long: The limit on most town streets is 50 km/h. Forty people were badly hurt on them last year. It should be lowered to 30.
    target: lower speed limits
    support: ["A child hit at the lower speed is five times as likely to survive.", "Oh no, you'll reach the red light 20 seconds later", "It's slower, I know, but I can finally let my kids walk to school."]
    attack: ["Just got overtaken by a jogger. Ridiculous. #WarOnMotorists", "Outside schools, fine. Everywhere else it's only about collecting fines.", "Bus journeys grew so much longer that three routes were cut."]
    neutral: ["New speed signs would go up over six months.", "Does the limit apply to cyclists?", "A map of the affected streets is on the council's website.", "I don't drive, so the limit makes no odds to me either way."]
  - claim: Space exploration is worth its cost.
    long: A crewed flight to Mars would cost hundreds of billions. Other nations are planning their own. We should pay for one.
    target: space exploration
    support: ["Watched the launch with tears in my eyes. This is what our species is for", "Weather forecasts, navigation and water filters all came out of it.", "We spend more on pet food, so spare me the talk about cost."]
    attack: ["People sleeping in doorways and we're buying joyrides to a dead rock", "The rocket is six years late and has cost three times its budget.", "It's inspiring, I suppose, but fix this planet first."]
    neutral: ["A flight to Mars takes about seven months.", "What time is the launch?", "The space agency employs 18,000 people.", "Lawmakers questioned the agency's chief about the Mars budget for two hours."]
  - claim: Homework should be abolished in primary schools.
    long: Young pupils get about three hours of homework a week. Teachers and parents disagree about its use. Primary schools should stop setting it.
    target: abolishing homework
    support: ["Tears at the kitchen table every night, and for what? Let them play.", "Studies find no gain in learning from it before the age of eleven.", "Just finished MY model volcano, sorry, my six-year-old's. Make it stop"]
    attack: ["Ten minutes of times tables never hurt anybody.", "It's the only way I can see what my daughter is struggling with.", "Too much is bad, but with none at all they'll drown in secondary school."]
    neutral: ["Homework is handed out on Mondays and collected on Fridays.", "Does reading at bedtime count as homework?", "The head teacher is asking parents for their views on homework.", "The amount of homework varies widely between schools."]
  - claim: The Green Valley dam should be built.
    long: The province has had three droughts in ten years. A dam would flood Green Valley and its two hamlets. It should be built all the same.
    target: the Green Valley dam
    support: ["Another summer of dry taps and people are fretting about newts. Get on with it", "It would supply water to two million people and power to half of them.", "I'm sorry for those who must move, but there is no other way."]
    attack: ["The last dam wiped out the salmon within five years.", "Fix the leaking pipes and you wouldn't need it. #SaveGreenValley", "My family is buried in that valley. Shame on every one of you."]
    neutral: ["Engineers began to survey the dam's site in August.", "How long would it take to fill?", "The dam would be 90 metres high.", "Both the farmers' league and the river trust sent speakers to the hearing on the dam."]

# These answer any proposal, and stand under claims and long claims.
replies:
  support:
    - I agree, but it has to be done carefully.
    - I agree, but I doubt that it will ever happen.
    - I agree, although the details need more work.
    - Agreed, but someone will have to keep an eye on the cost.
    - Yes, but only if ordinary people are properly consulted.
    - Yes. It isn't perfect, but the alternative is worse.
    - I was against this at first, but I have come round.
    - There are downsides, of course. On balance I'm for it.
    - I mostly agree. My one worry is how fast it would be done.
    - Absolutely. I can't see why anyone would object.
    - About time!
    - Couldn't agree more.
    - This is exactly right, and it doesn't go far enough.
    - I support this because it seems fair to everyone.
    - Makes sense to me.
    - I don't see anything wrong with that.
    - Yes, because things can't go on as they are.
    - The people who oppose this have no idea what they're talking about.
    - I think so. We have a responsibility, even when it is costly.
    - Not my top priority, but it has my vote.
    - Good idea, as long as it is reviewed after a while.
    - 100% this
    - I chose agree because it would do more good than harm.
    - Hard to argue with that.
  attack:
    - I see the point, but I can't agree.
    - I agree that there is a problem, but this is the wrong answer.
    - I agree with the first part, but the conclusion doesn't follow, so no.
    - It sounds nice, but it would never work.
    - No. We have more important things to worry about.
    - I used to think so, but not any more.
    - There are some benefits, of course. On balance I'm against it.
    - I mostly disagree, though I understand why people want it.
    - Absolutely not.
    - What a load of rubbish.
    - Over my dead body.
    - Couldn't disagree more.
    - I oppose this because it is unfair to those who have to pay.
    - That makes no sense to me.
    - No, because it would only make things worse.
    - Whoever came up with this has no idea how people live.
    - I don't think so. It is not our job.
    - Well meant, but I would vote against.
    - Yeah, right, because that went so well last time.
    - You have got to be joking.
    - I chose disagree because it would do more harm than good.
    - Not convinced at all, sorry.
    - Thanks, but no thanks.
    - Yes, it's a real issue. No, this won't fix it.
  neutral:
    - I don't know enough about this to say.
    - I'm not sure. I would need more information.
    - I can see both sides, and haven't made up my mind.
    - It depends on the circumstances.
    - No opinion.
    - I don't really follow this kind of thing.
    - Part of me says yes and part of me says no.
    - When will this be decided?
    - Is there a longer version that I can read?
    - Could somebody explain what this would mean in practice?
    - Thanks for sharing.
    - I neither agree nor disagree.
    - It doesn't affect me, so I'll leave it to others.
    - There are good and bad points, and they about cancel out.
    - I chose don't know because the question is too complicated.
    - The link to the form isn't working.
    - Following.
    - Hard to say. It could go either way.
    - My husband is for it and my sister is against, and I stay out of it.
    - Has this been tried anywhere else?

# Parts of a long submission that take no side. {} is the target.
paragraphs:
  - My name is Priya Raman, and I run a small bakery on Mill Lane. We employ four people, and have been open since 2011. A customer told me that you were collecting opinions on {}, so I am sending these few lines between shifts. Please excuse any spelling mistakes.
  - This submission on {} is made on behalf of the Northside Residents' Forum, which has about three hundred households as members. It was drafted by a working group, and approved by the committee in March. Section one introduces the forum, section two answers your questions, and an annex lists our sources.
  - The question of {} first reached parliament in 1994, when a private member raised it. It came up again in 2006 and in 2018. On each occasion the matter was sent to a select committee, and the transcripts are online for anybody who wants to look them up.
  - Thank you for reading this far. I would be grateful for a short note to confirm that my comments on {} have arrived. You may quote me, but please leave out my address. I can be reached by telephone on weekday mornings if anything is unclear. Yours faithfully, D. Whitlock.
  - Several universities have studied {} over the past decade. The studies use different definitions and cover different periods, which makes them hard to compare. A review that draws them together has been commissioned, and its authors expect to finish next autumn.
  - I should say at the outset that I am no expert on {}. I trained as a nurse, and later spent twenty years teaching. What I know comes from the radio, the newspapers and conversations with friends. I also watched the recording of the second hearing, though the sound was poor.
  - Before I come to my own view, here is how I understand the present position on {}. The department published a discussion paper in January. Responses are due by the end of this month. After that, officials will prepare a summary, and ministers will decide on the next step.
  - The online form about {} timed out twice while I was filling it in, so I am writing by mail. I could not tell whether question seven was meant for individuals or for organisations, and have left it blank. The diagram on page nine did not open on my tablet either.
  - Newspapers have given a lot of space to {} this year. One ran a week of opinion columns from each camp, and another asked its readers to send in their experiences. On television there was an hour-long debate, with a studio audience that was chosen to reflect the population.
  - Other countries deal with {} in a range of ways. Some decide nationally, and some leave it to their regions. In a few, the courts have had the last word. A table at the back of the briefing sets out the arrangements in fourteen of them, with the year in which each was adopted.
  - We held a workshop on {} for our students in February. They were split into groups, given the same pack of documents, and asked to list what else they would want to know. Their questions were mostly about dates, numbers and who is responsible for what. We attach the list.
  - I grew up on a farm, and moved to the city at nineteen. These days I look after my mother and do the accounts for a choir. The subject of {} came up at a family lunch, and I realised how little I knew about it, so I borrowed two books and started to take notes.
  - For the purposes of this letter, I use the phrase {} in the sense that is given in your glossary. All figures are from the national statistics office unless I say otherwise, and sums of money are in today's prices. Page numbers refer to the printed edition.
  - People hold strong opinions about {}. Those in favour tend to stress the benefits in the long run, while those against point to the risks and the cost. Both groups have set up websites, and both have asked to meet the mayor. A good many people have yet to decide.
  - Could you clarify a few points about {}? Which body takes the final decision, and can it be appealed? Has a date been set? And will the papers be translated? Several of my neighbours read little English, and have asked me to find out for them.
  - Our firm was founded in 1987, and has offices in three towns. We belong to the regional chamber of commerce, which passed on your invitation to comment on {}. This reply was written by our office manager after a short discussion among the partners, and it is not confidential.
