# Model-written and model-labelled, for demos and tests. Not a benchmark, and not statements of fact.
- topic: homework
  split: train
  claim: Primary schools should stop setting homework.
  support:
    - Children who spend the afternoon playing come back to class rested and curious.
    - Worksheets cause tears and quarrels in many homes every evening.
    - At that age, extra exercises make hardly any difference to test results.
    - Pupils whose parents cannot help them fall further behind with each assignment.
    - Teachers could use the hours they spend marking to prepare better lessons.
  attack:
    - Ten minutes of reading at home each night builds a habit that lasts for life.
    - Parents would lose their only view of what their child is struggling with.
    - Times tables do not stick without practice between lessons.
    - The jump to secondary school is a shock for pupils who have never studied alone.
    - Many children are proud to show their families what they have learned to do.
- topic: car-free-centres
  split: train
  claim: Private cars should be banned from city centres.
  support:
    - Exhaust fumes give children who live on busy streets asthma.
    - Cafés and shops thrive where people can stroll in peace.
    - Buses only run on time when they are not stuck in traffic.
    - A single parking space takes up enough room for ten bicycles.
    - Pedestrians are killed at downtown crossings every year.
  attack:
    - Driving gives people with limited mobility their independence.
    - The traffic would simply move to the residential streets around the edge.
    - Nobody carries a week's groceries home on a tram.
    - Modern electric cars are quiet and clean.
    - Shoppers would desert the high street for retail parks with free parking.
- topic: four-day-week
  split: train
  claim: Companies should move to a four-day working week.
  support:
    - Exhausted staff make expensive mistakes.
    - Firms that tried it got as much done as before.
    - Very little useful work happens on a Friday afternoon anyway.
    - An extra day off lets people care for relatives without quitting their jobs.
    - It is a cheap way to attract good applicants.
  attack:
    - Customers expect someone to answer the phone five days a week.
    - Squeezing the same tasks into fewer days makes each of them more stressful.
    - A nurse cannot look after patients twenty percent faster.
    - Plenty of employees would rather keep their hours and earn more.
    - Rivals who stay open all week would happily take the orders.
- topic: zoos
  split: train
  claim: Zoos do more harm than good.
  support:
    - Elephants in enclosures sway back and forth for hours out of boredom.
    - Hardly any animals bred in captivity are ever released.
    - The money spent on one new enclosure could protect a whole forest.
    - Children come away believing that wild creatures exist to entertain them.
    - Orcas live longer and richer lives in the open sea.
  attack:
    - Several species would be extinct today without captive breeding.
    - Seeing a giraffe up close turns many children into lifelong conservationists.
    - Life in the wild means hunger, parasites and poachers.
    - Ticket sales pay for field projects around the world.
    - Vets learn in zoos how to treat diseases that threaten wild herds.
- topic: compulsory-voting
  split: train
  claim: Voting should not be compulsory.
  support:
    - Staying at home is a legitimate way to express an opinion.
    - People who are dragged to the polls tick boxes at random.
    - Fines for abstaining would fall hardest on the poor.
    - Parties try harder when they have to inspire their supporters to turn out.
    - Many healthy democracies do perfectly well with voluntary elections.
  attack:
    - Governments ignore the groups that rarely turn out.
    - Choosing a parliament is a civic duty, just like serving on a jury.
    - Anyone who dislikes all the candidates can hand in a blank ballot.
    - Australia has enjoyed very high turnout since it made attendance a legal requirement.
    - A leader picked by a quarter of the adults has no real mandate.
- topic: cash
  split: train
  claim: Shops must continue to accept cash.
  support:
    - Many elderly customers have never owned a bank card.
    - Card terminals are useless in a power cut.
    - Notes and coins let people buy things without being tracked.
    - I find it much easier to stick to a budget when I can see my money.
    - Payment companies would raise their fees if they had no competition.
  attack:
    - A full till is an invitation to robbers.
    - Queues move faster when everyone taps a card.
    - Small traders waste hours counting coins and carrying them to the bank.
    - Owners should be free to decide how they get paid.
    - Digital records make it far harder to dodge tax.
- topic: moon-missions
  split: train
  claim: Sending astronauts to the Moon is a waste of money.
  support:
    - Robots can collect the same rocks for a fraction of the price.
    - Hospitals on Earth are short of beds and nurses.
    - NASA has already been there six times.
    - Space telescopes deliver far more discoveries for each dollar.
    - Most of the budget goes on merely keeping the crew alive.
  attack:
    - A geologist on the spot does in a day what takes a rover a year.
    - The first landings inspired a generation to study engineering.
    - We will never reach Mars without practising somewhere closer.
    - The funds are spent on the ground, where they support skilled jobs.
    - Lunar ice could be turned into valuable rocket fuel.
- topic: remote-work
  split: train
  claim: Office staff should have the right to work from home.
  support:
    - Commuting wastes ten hours of a typical week.
    - It is nearly impossible to concentrate in a noisy open-plan room.
    - Parents can collect their children and still put in a full day.
    - Rural towns keep their young people when good jobs can be done anywhere.
    - Fewer colds spread through the team.
  attack:
    - Trainees learn the job by overhearing experienced colleagues.
    - Weeks alone at the kitchen table leave people lonely and anxious.
    - The best ideas come up in chance conversations over lunch.
    - Confidential files are not safe in a shared flat.
    - Managers know better than lawmakers what their teams need.
- topic: sugar-tax
  split: train
  claim: Sugary drinks should be taxed more heavily.
  support:
    - Tooth decay sends thousands of children to hospital.
    - Manufacturers cut the sugar in their recipes to stay below the threshold.
    - The revenue could pay for school sports.
    - Everyone else currently foots the bill for treating diabetes.
    - Teenagers buy less of whatever gets more expensive.
  attack:
    - Poor households would lose the largest share of their income.
    - People would just get their sugar from biscuits instead.
    - Adults are perfectly capable of choosing what to drink.
    - Clear labels achieve the same result without raising prices.
    - Bottling plants provide steady jobs in struggling towns.
- topic: library-fines
  split: train
  claim: Libraries should no longer charge late fees.
  support:
    - Families who owe a few pounds are too ashamed to come back.
    - Collecting the fines costs almost as much as they bring in.
    - Branches that dropped them saw a welcome rise in borrowing.
    - A friendly reminder gets books returned just as quickly.
    - Children should not be punished for their parents' forgetfulness.
  attack:
    - Readers would wait months for popular titles that nobody bothers to return.
    - The income buys hundreds of new books each year.
    - A small penalty teaches respect for shared property.
    - Renewing online is free and takes only seconds.
    - Taxpayers who never borrow anything would have to cover the shortfall.
- topic: nuclear-plants
  split: train
  claim: We should not build any new nuclear power stations.
  support:
    - The waste stays dangerous for thousands of years.
    - Wind and solar farms are now cheaper and quicker to put up.
    - Recent reactors have run years late and billions over budget.
    - One accident can empty an entire region.
    - Batteries are improving fast enough to cover calm nights.
  attack:
    - Reactors supply steady electricity with almost no carbon emissions.
    - The sun does not shine on winter evenings, when demand peaks.
    - Coal smoke kills far more people than radiation ever has.
    - A single plant powers a whole city from a small patch of land.
    - The gap would be filled by burning imported gas.
- topic: tipping
  split: train
  claim: Restaurants should abolish tipping.
  support:
    - Waiters cannot plan their lives around an income that changes every night.
    - Diners like to know the full price when they order.
    - Staff put up with harassment for fear of losing a gratuity.
    - Service in Japan is excellent, and nobody there leaves extra money.
    - Cooks work just as hard and see none of the cash.
  attack:
    - Good servers earn far more this way than any employer would pay them.
    - Menu prices would jump and frighten customers away.
    - Guests enjoy rewarding someone who has made their evening special.
    - Places that tried it lost their most experienced staff.
    - There would be little reason to volunteer for the hectic Saturday shift.
- topic: school-phones
  split: train
  claim: Pupils should be allowed to use phones in class.
  support:
    - Every handset is a dictionary, a camera and a calculator in one.
    - Many schools cannot afford a laptop for each child.
    - Teachers lose too much lesson time confiscating devices.
    - Newcomers who do not speak the language depend on translation apps.
    - Self-control is learned by practising it.
  attack:
    - No algebra lesson can compete with a group chat.
    - Classmates are secretly filmed and humiliated online.
    - Marks went up in schools that locked the devices away.
    - Children talk to each other more when there are no screens around.
    - Looking up the answer replaces thinking about the question.
- topic: rent-caps
  split: train
  claim: Rent controls hurt the people they are meant to help.
  support:
    - Landlords sell up, leaving fewer flats for tenants.
    - Owners stop repairing buildings that bring in so little.
    - The lucky few with cheap leases are often well off already.
    - Renters find homes more easily in cities that let prices attract builders.
    - Newcomers spend years on waiting lists.
  attack:
    - A capped rent lets pensioners stay in the neighbourhood they know.
    - Without a limit, families are forced out by sudden increases.
    - Tenants dare to complain about damp once they cannot be priced out in revenge.
    - New buildings can be exempted so that construction carries on.
    - Children do better at school when they do not have to move every year.
- topic: wolves
  split: train
  claim: Wolves should be reintroduced to the highlands.
  support:
    - Deer with no predators are stripping the hills of young trees.
    - Visitors would travel a long way for the chance to hear a pack howl.
    - Attacks on humans are extremely rare.
    - We wiped them out, and it falls to us to repair the damage.
    - Carcasses feed eagles and ravens through the winter.
  attack:
    - Sheep farmers are barely surviving as it is.
    - Hunters already keep the deer numbers under control.
    - Walkers value being able to let their dogs run free.
    - The landscape is now too broken up by roads to sustain a pack.
    - The same budget could save dozens of less glamorous species.
- topic: anonymous-accounts
  split: train
  claim: Social networks must not require real names.
  support:
    - Dissidents go to prison when their posts can be traced.
    - A pseudonym lets teenagers ask for advice about embarrassing problems.
    - Plenty of people are vile under their own names.
    - A database of passports would be a gift to hackers.
    - Victims of stalking need a way to stay in touch without being found.
  attack:
    - Trolls send threats because they know they will not be identified.
    - People are more courteous when their reputation is at stake.
    - One fraudster can currently run thousands of fake profiles.
    - Readers deserve to know who is trying to persuade them.
    - Adults pose as children to win their trust.
- topic: olympics
  split: train
  claim: Hosting the Olympics benefits a city.
  support:
    - Railway lines that were delayed for decades finally get built.
    - The athletes' village becomes housing afterwards.
    - No advertising campaign could buy that much attention.
    - Polluted wasteland is cleaned up to make room for the venues.
    - Barcelona has drawn crowds of tourists ever since its Games.
  attack:
    - Montreal needed thirty years to pay off its debt.
    - The stadiums stand empty once the flame goes out.
    - The IOC keeps much of the lucrative television income.
    - Poor residents are evicted to make way for the building work.
    - Regular visitors choose to spend that summer somewhere quieter.
- topic: museum-returns
  split: train
  claim: Museums should return objects taken in colonial times.
  support:
    - Many of the pieces were seized at gunpoint.
    - A sacred mask means most among the people who made it.
    - Students in the countries of origin cannot get visas to see their own heritage.
    - Most of these collections sit unseen in storerooms.
    - Excellent replicas can now be made for display.
  attack:
    - Some of the objects would be sent into war zones.
    - Millions enjoy comparing the world's cultures under one roof.
    - The kingdoms that owned them often no longer exist.
    - A good number were bought fairly from willing sellers.
    - Long-term loans can share them without any dispute over ownership.
- topic: daylight-saving
  split: train
  claim: We should stop changing the clocks twice a year.
  support:
    - Road accidents rise in the week after we lose an hour of sleep.
    - The promised energy savings have never materialised.
    - Babies and dairy cows thrive on a steady routine.
    - International meetings would be simpler to schedule.
    - Most of the world manages happily with one time all year.
  attack:
    - Children in the north would walk to school in the dark all winter.
    - Long summer evenings are wonderful for sport and gardening.
    - Most people adjust within a day or two.
    - Nobody can agree on which of the two times to keep.
    - Daylight at four in the morning is wasted on people who are asleep.
- topic: exams
  split: train
  claim: Written exams are not a fair way to assess students.
  support:
    - One bad night's sleep can wipe out two years of effort.
    - Wealthy families hire tutors who know exactly what markers like.
    - Anxious candidates freeze even when they know the material.
    - Fast, neat handwriting earns marks that have nothing to do with the subject.
    - A portfolio shows much more of what a person can do.
  attack:
    - Everyone answers the same questions under the same conditions.
    - Coursework is too often written by parents or chatbots.
    - An anonymous marker cannot have favourites.
    - Teachers' own grades are biased against unruly pupils.
    - Candidates with dyslexia are given extra time.
- topic: free-buses
  split: train
  claim: Local buses should be free of charge.
  support:
    - Jobseekers miss interviews because they cannot afford the fare.
    - Boarding is much quicker when nobody has to pay.
    - Each driver who switches leaves the roads clearer for everyone else.
    - Arguments over tickets are the main cause of assaults on staff.
    - Lonely pensioners get out more when the trip costs nothing.
  attack:
    - Passengers care more about frequent service than about price.
    - Most of the new riders would otherwise have walked or cycled.
    - Routes would be cut as soon as the council ran short of money.
    - Well-paid commuters can easily afford their tickets.
    - Villagers with no bus stop would be paying for other people's journeys.
- topic: video-referees
  split: train
  claim: Video review has ruined football.
  support:
    - Fans no longer dare to celebrate a goal.
    - Matches stop for minutes while officials stare at a screen.
    - Beautiful moves are cancelled because a toe was offside.
    - The arguments about decisions are as bitter as ever.
    - Lower leagues without the cameras are much more fun to watch.
  attack:
    - Titles used to be decided by blatant mistakes.
    - Players dive less now that they know they will be caught.
    - Stadiums are fuller than they have ever been.
    - Waiting for the verdict adds a drama of its own.
    - Violent fouls behind the referee's back no longer go unpunished.
- topic: outdoor-cats
  split: train
  claim: Pet cats should be kept indoors.
  support:
    - They kill huge numbers of songbirds every spring.
    - House cats tend to live years longer.
    - Neighbours are tired of finding mess in their vegetable beds.
    - A climbing tree and a few toys provide plenty of exercise.
    - Busy roads claim countless pets.
  attack:
    - Roaming and climbing are what makes a cat happy.
    - Confined animals grow fat and destructive.
    - A bell on the collar gives birds enough warning.
    - Farms rely on them to keep rats out of the grain.
    - It is impossible to keep every window shut in summer.
- topic: tuition
  split: train
  claim: Universities should not charge tuition fees.
  support:
    - Fear of debt keeps bright teenagers from poor homes away.
    - The whole country gains from having more doctors and engineers.
    - Graduates repay the cost many times over through their taxes.
    - Students who see themselves as customers demand grades they have not earned.
    - Norway educates its young people for free and prospers.
  attack:
    - Bricklayers should not have to fund the training of future lawyers.
    - The income pays for modern laboratories and small classes.
    - Places get rationed when the state covers the whole bill.
    - Loans are only repaid once a graduate earns a comfortable salary.
    - Public money does more good in nurseries.
- topic: fireworks
  split: validation
  claim: Fireworks should not be sold to the public.
  support:
    - Surgeons spend every New Year's Eve repairing hands.
    - Dogs and horses are terrified by the bangs.
    - Professional displays are safer and far more spectacular.
    - Stray rockets set fire to roofs and hedges.
    - Residents have a right to a quiet night.
  attack:
    - A few rockets in the garden are a cherished family tradition.
    - Buyers would turn to dangerous smuggled products.
    - The great majority of people handle them sensibly.
    - Remote villages have no organised display to go to.
    - The police have no officers to spare for enforcing such a rule.
- topic: repair
  split: validation
  claim: Manufacturers should be obliged to sell spare parts.
  support:
    - Washing machines end up on the tip for want of one small pump.
    - Independent repair shops would flourish.
    - Farmers lose their harvest while they wait for an authorised mechanic.
    - Mending a phone is much cheaper than replacing it.
    - A product is not really yours if you cannot fix it.
  attack:
    - Amateurs who replace batteries can start fires.
    - Warehouses full of old components would push up prices.
    - Sealed designs are lighter and keep water out better.
    - Small firms could not keep up supplies for ten years.
    - A new fridge saves so much electricity that replacing the old one is greener.
- topic: open-plan
  split: validation
  claim: Open-plan offices make people less productive.
  support:
    - It takes a long time to regain focus after each interruption.
    - Programmers write better code behind a closed door.
    - Staff put on headphones and end up talking less than before.
    - One cough soon puts half the floor on sick leave.
    - Workers save their difficult tasks for peaceful days at home.
  attack:
    - A question across the desk gets an answer in seconds.
    - Nobody watches videos all day when the whole room can see the screen.
    - Newsrooms have always met tight deadlines in one big room.
    - People shut away in separate rooms duplicate each other's work.
    - The buzz of a busy team is motivating.
- topic: cycle-helmets
  split: validation
  claim: Cyclists should not be forced to wear helmets.
  support:
    - Such laws put people off a very healthy way to travel.
    - The Dutch ride bareheaded and have an enviable safety record.
    - A layer of foam is no protection against a lorry.
    - Hire schemes fail when every user has to bring equipment along.
    - The only person at risk is the one making the choice.
  attack:
    - A fall at walking pace can cause permanent brain damage.
    - Seat belt laws were resented too, and they have saved countless lives.
    - A decent one costs less than a tank of petrol.
    - Children copy what they see adults doing.
    - The public pays for years of care after a head injury.
- topic: tourist-tax
  split: validation
  claim: Popular towns should charge visitors a nightly tax.
  support:
    - Residents currently pay to clear up the litter that holidaymakers leave.
    - Nobody cancels a trip over the price of a coffee.
    - The proceeds could restore the monuments that people come to admire.
    - The streets are unbearably crowded in August.
    - Hotels can collect it easily along with the bill.
  attack:
    - Guests already bring a fortune to local businesses.
    - Day trippers cause most of the crowding and would pay nothing.
    - Families on tight budgets would pick the next resort along the coast.
    - Small guesthouses are drowning in paperwork already.
    - A warm welcome is the best advertisement that a town can have.
- topic: handwriting
  split: validation
  claim: Teaching joined-up handwriting is pointless.
  support:
    - Adults type nearly everything they write.
    - Printed letters are easier to read and just as quick.
    - Those hours would be better spent on keyboard skills.
    - Left-handed children are made miserable for no gain.
    - Even banks have stopped asking for signatures.
  attack:
    - Students remember more when they take notes with a flowing pen.
    - A generation would be unable to read its grandparents' letters.
    - Forming the loops develops fine control of the fingers.
    - Candidates who print each letter run out of time in exams.
    - Many children take real pleasure in a beautiful script.
- topic: short-flights
  split: test
  claim: Short domestic flights should be banned.
  support:
    - Planes burn the most fuel during take-off.
    - The train is just as quick once you count the airport queues.
    - People under the flight path are woken at six every morning.
    - More passengers would make the railways profitable.
    - Voluntary appeals have not reduced emissions at all.
  attack:
    - Islanders depend on them to reach a hospital.
    - They account for only a tiny share of emissions.
    - Trains are already overcrowded and unreliable.
    - Regional airports bring investment to remote areas.
    - These routes are the ideal place to introduce electric aircraft.
- topic: school-start
  split: test
  claim: The school day should start later for teenagers.
  support:
    - Adolescents are biologically unable to fall asleep early.
    - Half the class is dozing through the first lesson.
    - Attendance improved where the first bell was moved to nine.
    - Drowsy young drivers crash on the way in.
    - Well-rested pupils are kinder to each other.
  attack:
    - They would only stay up even longer.
    - Working parents leave too early to get them out of bed.
    - An early finish leaves time for sport and part-time jobs.
    - Punctual mornings are good preparation for working life.
    - The bus company cannot run a second round for older pupils.
- topic: self-checkout
  split: test
  claim: Supermarkets should not replace cashiers with machines.
  support:
    - For some older customers, the chat at the till is the highlight of the day.
    - Theft soars when shoppers scan their own goods.
    - The scanners keep freezing until an assistant comes over.
    - Checkout work gives many young people a valuable first job.
    - Blind customers cannot use a touch screen.
  attack:
    - Six terminals fit in the space of two lanes and cut the queues.
    - Lower wage bills mean cheaper food.
    - Scanning tins for eight hours wrecks people's wrists.
    - Shoppers appreciate the privacy when they buy something personal.
    - Stores cannot find enough applicants for the late shifts.
- topic: gene-edited-crops
  split: test
  claim: Farmers should be free to grow gene-edited crops.
  support:
    - Drought is destroying harvests faster than ordinary breeding can respond.
    - Blight-resistant potatoes need far less spraying.
    - Decades of research have found no harm to consumers.
    - Rice with added vitamins could prevent blindness in children.
    - The same changes occur by chance in nature.
  attack:
    - Pollen drifts into organic fields and cannot be recalled.
    - A handful of companies would own the patents on our food.
    - Traditional varieties are hardy and already suit the local soil.
    - Export customers refuse to buy such produce.
    - Better storage and distribution would feed everyone from what we grow now.
- topic: juries
  split: test
  claim: Juries cannot be trusted with complex fraud trials.
  support:
    - Few people can follow months of evidence about offshore accounts.
    - A specialist judge understands a balance sheet at a glance.
    - Anyone with a demanding job gets excused from so long a case.
    - Charming defendants win sympathy that the documents do not justify.
    - Several such trials have collapsed after the panel became hopelessly confused.
  attack:
    - Ordinary people are very good at recognising dishonesty.
    - Judges agree with the verdict in most of these cases.
    - One expert is more easily biased than twelve strangers.
    - A competent prosecutor can explain any scheme in plain language.
    - There is no evidence that these verdicts are overturned more often than others.
- topic: lawns
  split: test
  claim: Homeowners should replace their lawns with wildflowers.
  support:
    - Bees find nothing to eat on closely mown grass.
    - A meadow needs cutting only twice a year.
    - Sprinklers drain the reservoirs in every dry summer.
    - Poppies and cornflowers brighten the whole street.
    - Petrol mowers are noisy and dirty.
  attack:
    - Children need somewhere soft to kick a ball.
    - Long grass harbours ticks.
    - A neat green garden adds to the value of a house.
    - The plot looks dead and neglected for half the year.
    - Nettles and thistles soon choke whatever was sown.
- topic: pocket-money
  split: test
  claim: Children should not be paid for doing chores.
  support:
    - Everyone who lives in a home ought to help look after it.
    - They soon refuse to lift a finger unless there is a coin in it.
    - Being needed by the family is a reward in itself.
    - Nobody gives their parents a wage for cooking dinner.
    - Brothers and sisters end up fighting over the best-paid tasks.
  attack:
    - Earning their own money teaches them what things cost.
    - A small reward puts an end to the nagging.
    - An allowance for doing nothing breeds entitlement.
    - Housework is real work and deserves recognition.
    - I learned to save by washing the car for a pound a week.
- topic: e-books
  split: test
  claim: E-books are better than printed books.
  support:
    - Readers with poor eyesight can enlarge the type.
    - A whole library fits in a coat pocket.
    - No forests are felled to produce them.
    - Heavy textbooks give schoolchildren backache.
    - A digital title never goes out of print.
  attack:
    - A paperback never runs out of battery.
    - The seller can delete your purchase without warning.
    - People recall a story better when they have turned real pages.
    - Passing a favourite novel on to a friend is one of life's pleasures.
    - Glowing screens at bedtime disturb sleep.
- topic: gambling-adverts
  split: test
  claim: Betting advertisements have no place in sport.
  support:
    - Children can name bookmakers before they can name the players.
    - Recovering addicts cannot watch a match without being tempted.
    - Motor racing flourished after it gave up tobacco sponsors.
    - The industry makes most of its profit from people in serious debt.
    - Wholesome brands would gladly take over the space on the shirts.
  attack:
    - Small clubs would go bankrupt without the sponsorship.
    - Most fans enjoy an occasional bet and come to no harm.
    - Licensed firms need publicity to draw customers away from illegal sites.
    - The money keeps ticket prices affordable.
    - A legal business is entitled to promote its services.
- topic: driverless-cars
  split: test
  claim: Driverless cars will make roads safer.
  support:
    - Human error lies behind most fatal crashes.
    - A computer never gets drunk or sleepy.
    - Sensors watch every direction at once.
    - The whole fleet learns from each near miss.
    - Frail drivers could give up the wheel without being stranded.
  attack:
    - Snow and fog blind the cameras.
    - A single hacker could take control of thousands of vehicles.
    - People are remarkably good at guessing what a child at the kerb will do.
    - Passengers who trust the system will be too relaxed to step in.
    - Test vehicles have driven straight into parked fire engines.
