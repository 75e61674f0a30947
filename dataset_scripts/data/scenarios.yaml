# The so/but scenarios, parallel in English (en) and educated Egyptian colloquial Arabic (arz).
# All the text is model-written, and none of it comes from the items of Ruby et al. (2023).
#
# A scenario has an id, a kind of reasoning, a domain and, in each language, two contexts, one
# neutral Arg1 and two opposite Arg2s. An item reads "Context. Arg1, ___ arg2." Crossing gives four:
#
#                    first Arg2         second Arg2
#   first context    so (causal)        but (concessive)
#   second context   but (concessive)   so (causal)
#
# The order is the same in both languages; names and settings are adapted where needed.

- id: s001
  reasoning: quantity
  domain: travel
  en:
    contexts:
      - The airline allows thirty kilos per suitcase.
      - The airline's baggage limit is fifteen kilos.
    arg1: My suitcase weighed twenty kilos.
    arg2s:
      - I paid no extra fee.
      - I paid an extra fee.
  arz:
    contexts:
      - شركة الطيران بتسمح بتلاتين كيلو للشنطة.
      - آخر وزن مسموح بيه على الطيارة خمستاشر كيلو.
    arg1: شنطتي طلعت عشرين كيلو.
    arg2s:
      - مادفعتش فلوس زيادة.
      - دفعت فلوس زيادة.

- id: s002
  reasoning: rule
  domain: leisure
  en:
    contexts:
      - The palace is closed to visitors at weekends.
      - The palace opens to visitors at weekends only.
    arg1: We went there on a Tuesday.
    arg2s:
      - The guard let us in.
      - The guard turned us away.
  arz:
    contexts:
      - القصر بيفتح للزوار كل يوم ما عدا الجمعة.
      - زيارة القصر يوم واحد في الأسبوع هو الجمعة.
    arg1: إحنا رحنا يوم التلات.
    arg2s:
      - الحارس دخلنا.
      - الحارس منعنا ندخل.

- id: s003
  reasoning: physical_cause
  domain: weather
  en:
    contexts:
      - The wind was pushing all the smoke to the north.
      - The wind was carrying the smoke from the fire southwards.
    arg1: Our house is south of the fire.
    arg2s:
      - The rooms did not smell of smoke.
      - The rooms smelled of smoke.
  arz:
    contexts:
      - الهوا كان بيزق الدخان كله ناحية الشمال.
      - الهوا كان واخد دخان الحريقة ناحية الجنوب.
    arg1: بيتنا جنوب مكان الحريقة.
    arg2s:
      - الأوض ماكانش فيها ريحة دخان.
      - الأوض كان فيها ريحة دخان.

- id: s004
  reasoning: need
  domain: health
  en:
    contexts:
      - The blood bank has more type B blood than it can store.
      - The blood bank is desperately short of type B blood.
    arg1: Sherif's blood type is B.
    arg2s:
      - They declined his donation.
      - They welcomed his donation.
  arz:
    contexts:
      - بنك الدم عنده من فصيلة بي أكتر من حاجته بكتير.
      - بنك الدم عنده عجز شديد في فصيلة بي.
    arg1: شريف فصيلة دمه بي.
    arg2s:
      - رفضوا ياخدوا منه دم.
      - رحبوا بتبرعه.

- id: s005
  reasoning: social_expectation
  domain: hospitality
  en:
    contexts:
      - Our hosts were expecting us at nine.
      - Our hosts had asked us to come at seven.
    arg1: We got to their house at nine.
    arg2s:
      - They think of us as punctual.
      - They think of us as unpunctual.
  arz:
    contexts:
      - أصحاب البيت كانوا مستنيينا الساعة تسعة.
      - أصحاب البيت كانوا طالبين مننا نيجي الساعة سبعة.
    arg1: إحنا رحنا لهم الساعة تسعة.
    arg2s:
      - بقوا يقولوا علينا مواعيدنا مظبوطة.
      - بقوا يقولوا علينا مواعيدنا بايظة.

- id: s006
  reasoning: taste
  domain: travel
  en:
    contexts:
      - Dalia loves gazing at the clouds during a flight.
      - Dalia much prefers an aisle seat on a plane.
    arg1: She was given a window seat.
    arg2s:
      - She was cheerful for the whole flight.
      - She was grumpy for the whole flight.
  arz:
    contexts:
      - داليا بتعشق تتفرج على السحاب من الطيارة.
      - داليا بترتاح أكتر بكتير في كرسي الممر في الطيارة.
    arg1: الكرسي بتاعها طلع جنب الشباك.
    arg2s:
      - كانت مبسوطة طول الرحلة.
      - كانت متضايقة طول الرحلة.

- id: s007
  reasoning: quantity
  domain: education
  en:
    contexts:
      - Fifty marks are enough to pass chemistry.
      - The pass mark in chemistry is seventy-five.
    arg1: Karim scored sixty.
    arg2s:
      - He is not retaking the exam.
      - He is retaking the exam.
  arz:
    contexts:
      - خمسين درجة كفاية للنجاح في الكيميا.
      - درجة النجاح في الكيميا خمسة وسبعين.
    arg1: كريم جاب ستين.
    arg2s:
      - مش هيعيد الامتحان.
      - هيعيد الامتحان.

- id: s008
  reasoning: rule
  domain: sport
  en:
    contexts:
      - The junior league is for children under twelve.
      - The junior league takes anyone up to sixteen.
    arg1: Omar is fourteen.
    arg2s:
      - The organisers refused to register him.
      - The organisers agreed to register him.
  arz:
    contexts:
      - دوري الناشئين معمول للي تحت اتناشر سنة.
      - دوري الناشئين بيقبل لحد سن ستاشر.
    arg1: عمر عنده أربعتاشر سنة.
    arg2s:
      - المنظمين رفضوا يسجلوه.
      - المنظمين رضيوا يسجلوه.

- id: s009
  reasoning: physical_cause
  domain: home
  en:
    contexts:
      - The sun beats down on the back of the building all day.
      - The back of the building is in shade all day.
    arg1: My bedroom is at the back.
    arg2s:
      - It gets very hot.
      - It stays cool.
  arz:
    contexts:
      - الشمس بتضرب في ضهر العمارة طول النهار.
      - ضهر العمارة في الضل طول النهار.
    arg1: أوضتي في ضهر العمارة.
    arg2s:
      - جوها حر نار.
      - جوها طراوة.

- id: s010
  reasoning: need
  domain: work
  en:
    contexts:
      - The visiting delegation speaks only French.
      - The visiting delegation needs a Chinese interpreter.
    arg1: Rania interprets from French.
    arg2s:
      - We chose her for the job.
      - We chose someone else for the job.
  arz:
    contexts:
      - الوفد اللي جاي كل كلامه بالفرنساوي.
      - الوفد اللي جاي مابيتكلمش غير صيني.
    arg1: رانيا مترجمة فرنساوي.
    arg2s:
      - اخترناها هي للشغلانة.
      - اخترنا حد غيرها للشغلانة.

- id: s011
  reasoning: social_expectation
  domain: food
  en:
    contexts:
      - A quarter of the bill is the customary tip there.
      - Diners at that restaurant rarely tip above two percent.
    arg1: Walid left ten percent.
    arg2s:
      - The waiter looked offended.
      - The waiter looked delighted.
  arz:
    contexts:
      - المتعارف عليه هناك إن البقشيش ربع الحساب.
      - زباين المطعم ده نادر يسيبوا بقشيش فوق اتنين في المية.
    arg1: وليد ساب عشرة في المية.
    arg2s:
      - الجرسون بان عليه الزعل.
      - الجرسون بان عليه الفرح.

- id: s012
  reasoning: taste
  domain: arts
  en:
    contexts:
      - The taxi driver has no patience for old music.
      - The taxi driver has no patience for modern music.
    arg1: This radio station only plays songs from the fifties.
    arg2s:
      - He never listens to it.
      - He listens to it all day.
  arz:
    contexts:
      - سواق التاكسي مالوش خلق على الأغاني القديمة.
      - سواق التاكسي مابيحبش غير أغاني زمان.
    arg1: محطة الراديو دي كل أغانيها من الخمسينات.
    arg2s:
      - مابيسمعهاش خالص.
      - بيسمعها طول اليوم.

- id: s013
  reasoning: quantity
  domain: transport
  en:
    contexts:
      - It is three hundred kilometres to the nearest petrol station.
      - The next petrol station is ten kilometres away.
    arg1: We have fuel for a hundred kilometres.
    arg2s:
      - The driver is worried.
      - The driver is relaxed.
  arz:
    contexts:
      - بينا وبين أقرب بنزينة تلتمية كيلو.
      - البنزينة الجاية على بعد عشرة كيلو.
    arg1: البنزين اللي معانا يمشينا مية كيلو.
    arg2s:
      - السواق قلقان.
      - السواق مطمن.

- id: s014
  reasoning: rule
  domain: transport
  en:
    contexts:
      - The speed limit on that road is fifty.
      - Drivers may do a hundred and twenty on that road.
    arg1: The officer clocked Laila at eighty.
    arg2s:
      - He fined her.
      - He did not fine her.
  arz:
    contexts:
      - أقصى سرعة على الطريق ده خمسين.
      - الطريق ده مسموح فيه بسرعة مية وعشرين.
    arg1: الظابط لقى ليلى ماشية على تمانين.
    arg2s:
      - اداها مخالفة.
      - ماداهاش مخالفة.

- id: s015
  reasoning: physical_cause
  domain: weather
  en:
    contexts:
      - The water in the warehouse was barely ankle deep.
      - The flood filled the warehouse a metre deep.
    arg1: The radios were stored at knee height.
    arg2s:
      - They were undamaged.
      - They were ruined.
  arz:
    contexts:
      - المية في المخزن كانت يادوب لحد الكعب.
      - مية السيول وصلت في المخزن لارتفاع متر.
    arg1: الأجهزة كانت متخزنة على ارتفاع الركبة.
    arg2s:
      - طلعت سليمة كلها.
      - باظت كلها.

- id: s016
  reasoning: need
  domain: transport
  en:
    contexts:
      - The ticket machine works with coins only.
      - The ticket machine's coin slot was taped shut.
    arg1: All my money was in coins.
    arg2s:
      - I was able to get a ticket.
      - I was unable to get a ticket.
  arz:
    contexts:
      - مكنة التذاكر مابتشتغلش غير بالفكة المعدن.
      - فتحة الفلوس المعدن في مكنة التذاكر كانت مسدودة.
    arg1: كل فلوسي كانت جنيهات معدن.
    arg2s:
      - عرفت أقطع تذكرة.
      - ماعرفتش أقطع تذكرة.

- id: s017
  reasoning: social_expectation
  domain: celebrations
  en:
    contexts:
      - Everyone else came to the party in shorts.
      - The party was a strictly formal occasion.
    arg1: Hany arrived in a dark suit.
    arg2s:
      - He felt out of place.
      - He felt he fitted in.
  arz:
    contexts:
      - كل الناس راحت الحفلة بالشورت.
      - الحفلة كانت رسمية جدا في كل حاجة.
    arg1: هاني راح ببدلة غامقة.
    arg2s:
      - حس إنه غريب وسطهم.
      - حس إنه زيه زيهم.

- id: s018
  reasoning: taste
  domain: leisure
  en:
    contexts:
      - Youssef goes to cafes for the noise and the crowds.
      - Youssef goes to cafes to escape from people.
    arg1: This one had no other customers.
    arg2s:
      - He left within minutes.
      - He stayed for hours.
  arz:
    contexts:
      - يوسف بيروح الكافيهات حبا في الدوشة والزحمة.
      - يوسف بيروح الكافيهات يهرب من الناس.
    arg1: الكافيه ده ماكانش فيه زباين غيره.
    arg2s:
      - مشي بعد دقايق.
      - قعد بالساعات.

- id: s019
  reasoning: quantity
  domain: food
  en:
    contexts:
      - Just five relatives came to the family lunch.
      - Forty relatives turned up for the family lunch.
    arg1: Mum had cooked for fifteen people.
    arg2s:
      - There were plenty of leftovers.
      - The food ran out.
  arz:
    contexts:
      - العزومة حضرها خمسة من قرايبنا بالعدد.
      - أربعين واحد من قرايبنا جم العزومة.
    arg1: ماما كانت طابخة لخمستاشر نفر.
    arg2s:
      - اتبقى أكل كتير.
      - الأكل خلص كله.

- id: s020
  reasoning: rule
  domain: shopping
  en:
    contexts:
      - The shop's returns period is three days.
      - The shop gives customers a month to return things.
    arg1: I took the kettle back after a week.
    arg2s:
      - They refused me a refund.
      - They gave me a refund.
  arz:
    contexts:
      - آخر مهلة للترجيع في المحل تلات أيام.
      - المحل بيدي الزباين شهر يرجعوا فيه الحاجة.
    arg1: رحت أرجع الغلاية بعد أسبوع.
    arg2s:
      - رفضوا يدوني فلوسي.
      - ادوني فلوسي.

- id: s021
  reasoning: physical_cause
  domain: repairs
  en:
    contexts:
      - The glue on the mended chair needs two days to harden.
      - The glue on the mended chair sets in five minutes.
    arg1: Sayed sat down on it three hours later.
    arg2s:
      - The chair came apart.
      - The chair held together.
  arz:
    contexts:
      - الغرا اللي في الكرسي محتاج يومين على ما يمسك.
      - الغرا اللي لزقنا بيه الكرسي بينشف في خمس دقايق.
    arg1: سيد قعد عليه بعد تلات ساعات.
    arg2s:
      - الكرسي اتفك.
      - الكرسي استحمل.

- id: s022
  reasoning: need
  domain: family
  en:
    contexts:
      - I do not need my bicycle until sunset.
      - I need my bicycle all morning for deliveries.
    arg1: My brother wants to borrow it for the morning.
    arg2s:
      - I am going to say yes.
      - I am going to say no.
  arz:
    contexts:
      - أنا مابستعملش عجلتي خالص قبل المغرب.
      - أنا محتاج عجلتي طول الصبح في توصيل الطلبات.
    arg1: أخويا عايز يستلفها الصبح.
    arg2s:
      - هقول له ماشي.
      - هقول له لأ.

- id: s023
  reasoning: social_expectation
  domain: hospitality
  en:
    contexts:
      - In that village, an empty plate means you have had enough.
      - In that village, an empty plate is a request for more.
    arg1: My plate was completely empty.
    arg2s:
      - The hostess assumed I was full.
      - The hostess assumed I was hungry.
  arz:
    contexts:
      - في البلد دي الطبق الفاضي معناه إنك شبعت.
      - في البلد دي الطبق الفاضي معناه إنك عايز تاني.
    arg1: طبقي كان فاضي خالص.
    arg2s:
      - صاحبة البيت افتكرتني شبعان.
      - صاحبة البيت افتكرتني جعان.

- id: s024
  reasoning: taste
  domain: animals
  en:
    contexts:
      - Our cat cannot bear the heat.
      - Our cat adores any warm corner.
    arg1: The kitchen is our warmest room.
    arg2s:
      - She keeps out of it.
      - She spends all day in it.
  arz:
    contexts:
      - قطتنا مابتستحملش الحر خالص.
      - قطتنا بتموت في أي ركن دافي.
    arg1: المطبخ أدفى مكان في بيتنا.
    arg2s:
      - بتبعد عنه طول اليوم.
      - بتقعد فيه طول اليوم.

- id: s025
  reasoning: quantity
  domain: sport
  en:
    contexts:
      - Salma had never swum the distance in under seventy seconds.
      - Salma normally swims the distance in fifty seconds.
    arg1: Today she took exactly a minute.
    arg2s:
      - Her coach was delighted.
      - Her coach was disappointed.
  arz:
    contexts:
      - سلمى عمرها ما عامت المسافة في أقل من سبعين ثانية.
      - سلمى في العادي بتعوم المسافة في خمسين ثانية.
    arg1: النهارده خلصتها في دقيقة بالظبط.
    arg2s:
      - مدربها كان طاير من الفرحة.
      - مدربها كان محبط.

- id: s026
  reasoning: rule
  domain: transport
  en:
    contexts:
      - The middle carriages are reserved for women.
      - Men may ride in every carriage except the first.
    arg1: Tarek got into a middle carriage.
    arg2s:
      - The inspector ordered him out.
      - The inspector let him stay.
  arz:
    contexts:
      - عربيات المترو اللي في النص مخصصة للستات.
      - الرجالة مسموح لهم بكل عربيات المترو ما عدا الأولى.
    arg1: طارق ركب عربية في النص.
    arg2s:
      - المفتش نزله.
      - المفتش سابه قاعد.

- id: s027
  reasoning: physical_cause
  domain: home
  en:
    contexts:
      - The shelf is designed for ten kilos at most.
      - The shelf can bear up to a hundred kilos.
    arg1: The books on it weighed thirty kilos.
    arg2s:
      - The shelf collapsed.
      - The shelf stayed up.
  arz:
    contexts:
      - الرف ده آخره يشيل عشرة كيلو.
      - الرف ده يستحمل لحد مية كيلو.
    arg1: الكتب اللي عليه كانت تلاتين كيلو.
    arg2s:
      - الرف اتكسر.
      - الرف فضل سليم.

- id: s028
  reasoning: need
  domain: home
  en:
    contexts:
      - Hoda wants a flat near her mother, far out of town.
      - Hoda has to live within walking distance of her downtown office.
    arg1: This flat is right in the city centre.
    arg2s:
      - She is going to keep looking.
      - She is going to rent it.
  arz:
    contexts:
      - هدى بتدور على سكن برا القاهرة جنب مامتها.
      - هدى لازم تسكن على بعد خطوتين من شغلها في التحرير.
    arg1: الشقة دي في ميدان التحرير نفسه.
    arg2s:
      - هتدور على غيرها.
      - هتسكن فيها.

- id: s029
  reasoning: social_expectation
  domain: education
  en:
    contexts:
      - The professor likes her students to be informal with her.
      - The professor insists on being addressed by her title.
    arg1: The new student calls her by her first name.
    arg2s:
      - She is pleased with him.
      - She is annoyed with him.
  arz:
    contexts:
      - الدكتورة بتحب طلبتها ينادوها من غير ألقاب.
      - الدكتورة بتصمم إن الكل يناديها بلقبها.
    arg1: الطالب الجديد بيناديها باسمها من غير كلمة دكتورة.
    arg2s:
      - هي مبسوطة منه.
      - هي متضايقة منه.

- id: s030
  reasoning: taste
  domain: home
  en:
    contexts:
      - Bright colours get on my sister's nerves.
      - Muted colours make my sister depressed.
    arg1: Her new room is pale grey.
    arg2s:
      - She is leaving it unchanged.
      - She is having it repainted.
  arz:
    contexts:
      - الألوان الفاقعة بتعصب أختي جدا.
      - الألوان الهادية بتجيب لأختي اكتئاب.
    arg1: أوضتها الجديدة لونها رمادي فاتح.
    arg2s:
      - هتسيبها زي ما هي.
      - هتغير لونها.

- id: s031
  reasoning: quantity
  domain: technology
  en:
    contexts:
      - The new update takes up a single gigabyte.
      - The new update needs twenty gigabytes of space.
    arg1: My phone has eight gigabytes free.
    arg2s:
      - I am not deleting anything.
      - I am deleting some videos.
  arz:
    contexts:
      - التحديث الجديد كله على بعضه جيجا واحدة.
      - التحديث الجديد محتاج مساحة عشرين جيجا.
    arg1: موبايلي فيه تمانية جيجا فاضيين.
    arg2s:
      - مش همسح أي حاجة.
      - همسح شوية فيديوهات.

- id: s032
  reasoning: rule
  domain: transport
  en:
    contexts:
      - The left side of this street is a free parking area.
      - Parking in this street is allowed on the right only.
    arg1: Our neighbour parked on the left.
    arg2s:
      - The police left his car alone.
      - The police towed his car.
  arz:
    contexts:
      - الناحية الشمال من الشارع ده ركنة مجانية للكل.
      - الركنة في الشارع ده ممنوعة إلا على اليمين.
    arg1: جارنا ركن على الشمال.
    arg2s:
      - الونش ساب عربيته في حالها.
      - الونش شال عربيته.

- id: s033
  reasoning: physical_cause
  domain: nature
  en:
    contexts:
      - This plant's roots rot in damp soil.
      - This plant needs constantly wet soil.
    arg1: Noha keeps it moist at all times.
    arg2s:
      - It is dying.
      - It is thriving.
  arz:
    contexts:
      - الزرعة دي جدورها بتعفن من الطينة المبلولة.
      - الزرعة دي محتاجة رطوبة على طول.
    arg1: نهى دايما مخلية طينتها مبلولة.
    arg2s:
      - الزرعة عمالة تدبل.
      - الزرعة حالتها زي الفل.

- id: s034
  reasoning: need
  domain: health
  en:
    contexts:
      - Baby formula will be out of stock for three months.
      - Baby formula will be back in the pharmacies tomorrow.
    arg1: Our supply at home will last two weeks.
    arg2s:
      - We are worried.
      - We are not worried.
  arz:
    contexts:
      - لبن الأطفال هيفضل ناقص من السوق تلات شهور.
      - لبن الأطفال هيرجع يتوفر في الصيدليات بكرة.
    arg1: اللي عندنا في البيت يكفي أسبوعين.
    arg2s:
      - إحنا قلقانين.
      - إحنا مش قلقانين.

- id: s035
  reasoning: social_expectation
  domain: friends
  en:
    contexts:
      - Nour wanted the whole office to hear about her engagement.
      - Nour had told me about her engagement in strict confidence.
    arg1: I mentioned it to our colleagues.
    arg2s:
      - She has been thanking me all week.
      - She has been angry with me all week.
  arz:
    contexts:
      - نور كانت عايزة المكتب كله يعرف بخطوبتها.
      - نور كانت مأمناني على سر خطوبتها.
    arg1: أنا قلت الخبر لزمايلنا.
    arg2s:
      - بقالها أسبوع بتشكرني.
      - بقالها أسبوع زعلانة مني.

- id: s036
  reasoning: taste
  domain: leisure
  en:
    contexts:
      - Mr Fouad likes a crossword he can breeze through.
      - Mr Fouad only enjoys a crossword that makes him struggle.
    arg1: Today's took him five minutes.
    arg2s:
      - He enjoyed it enormously.
      - He did not enjoy it.
  arz:
    contexts:
      - أستاذ فؤاد بيحب الكلمات المتقاطعة اللي تتحل على طول.
      - أستاذ فؤاد مزاجه في الكلمات المتقاطعة اللي تدوخه.
    arg1: بتاعة النهارده خدت منه خمس دقايق.
    arg2s:
      - استمتع بيها جدا.
      - ماستمتعش بيها.

- id: s037
  reasoning: quantity
  domain: shopping
  en:
    contexts:
      - The supermarket delivers free on orders above two hundred pounds.
      - Free delivery starts at a thousand pounds.
    arg1: Our order came to five hundred.
    arg2s:
      - They charged nothing for delivery.
      - They charged us for delivery.
  arz:
    contexts:
      - السوبر ماركت بيوصل ببلاش أي طلب فوق الميتين جنيه.
      - التوصيل المجاني بيبدأ من أول ألف جنيه.
    arg1: طلبنا كان بخمسمية.
    arg2s:
      - ماحاسبوناش على التوصيل.
      - حاسبونا على التوصيل.

- id: s038
  reasoning: rule
  domain: travel
  en:
    contexts:
      - Everyone from outside Africa needs a visa for the country.
      - Europeans can enter the country with just a passport.
    arg1: Marco is Italian.
    arg2s:
      - He is applying for a visa.
      - He is not applying for a visa.
  arz:
    contexts:
      - أي حد من برا أفريقيا لازم له فيزا للبلد دي.
      - الأوروبيين بيدخلوا البلد دي بالباسبور لوحده.
    arg1: ماركو جنسيته إيطالية.
    arg2s:
      - هيقدم على فيزا.
      - مش هيقدم على فيزا.

- id: s039
  reasoning: physical_cause
  domain: home
  en:
    contexts:
      - This morning the gas was cut off in our street.
      - This morning our street had gas and no electricity.
    arg1: Our water heater runs on gas.
    arg2s:
      - We had no hot water.
      - We had hot water.
  arz:
    contexts:
      - الغاز كان قاطع في شارعنا النهارده الصبح.
      - النهارده الصبح الكهربا كانت قاطعة والغاز شغال.
    arg1: السخان بتاعنا بيشتغل بالغاز.
    arg2s:
      - ماكانش عندنا مية سخنة.
      - كان عندنا مية سخنة.

- id: s040
  reasoning: need
  domain: farming
  en:
    contexts:
      - The ripe wheat needs a dry week for the harvest.
      - The young wheat is parched after weeks of drought.
    arg1: Rain is forecast for tomorrow.
    arg2s:
      - The farmers are anxious.
      - The farmers are relieved.
  arz:
    contexts:
      - القمح استوى ومحتاج أسبوع ناشف للحصاد.
      - القمح عطشان بعد أسابيع من الجفاف.
    arg1: الأرصاد بتقول إن بكرة فيه مطر.
    arg2s:
      - المزارعين شايلين الهم.
      - المزارعين مستبشرين.

- id: s041
  reasoning: social_expectation
  domain: shopping
  en:
    contexts:
      - Traders in this market treat haggling as a friendly ritual.
      - Stallholders in this market take haggling as an insult.
    arg1: This tourist always bargains over the price.
    arg2s:
      - The sellers like her.
      - The sellers dislike her.
  arz:
    contexts:
      - التجار في السوق ده بيعتبروا الفصال ود وعشم.
      - أصحاب المحلات في السوق ده بيعتبروا الفصال إهانة.
    arg1: السايحة دي دايما بتفاصل في السعر.
    arg2s:
      - البياعين بيحبوها.
      - البياعين بيتضايقوا منها.

- id: s042
  reasoning: taste
  domain: sport
  en:
    contexts:
      - Getting up early is my idea of torture.
      - My favourite time to exercise is at dawn.
    arg1: Training has moved to six in the morning.
    arg2s:
      - I go less often now.
      - I go more often now.
  arz:
    contexts:
      - الصحيان بدري بالنسبة لي عذاب.
      - أحلى وقت عندي للرياضة هو الفجر.
    arg1: معاد التمرين بقى ستة الصبح.
    arg2s:
      - بقيت أروح أقل.
      - بقيت أروح أكتر.

- id: s043
  reasoning: quantity
  domain: home
  en:
    contexts:
      - The gap in our kitchen is sixty centimetres wide.
      - Our kitchen has room for a fridge of up to eighty-five centimetres.
    arg1: The new fridge is eighty centimetres wide.
    arg2s:
      - We are sending it back.
      - We are keeping it.
  arz:
    contexts:
      - مكان التلاجة في مطبخنا عرضه ستين سنتي.
      - مطبخنا ياخد تلاجة عرضها لحد خمسة وتمانين سنتي.
    arg1: التلاجة الجديدة عرضها تمانين سنتي.
    arg2s:
      - هنرجعها للمحل.
      - مش هنرجعها للمحل.

- id: s044
  reasoning: rule
  domain: education
  en:
    contexts:
      - Students could bring nothing into the exam except pens.
      - Dictionaries were permitted in the translation exam.
    arg1: Nada had a dictionary on her desk.
    arg2s:
      - The examiner took it away.
      - The examiner let her keep it.
  arz:
    contexts:
      - كان ممنوع الطلبة يدخلوا الامتحان بحاجة غير القلم.
      - القواميس كانت مسموحة في امتحان الترجمة.
    arg1: ندى كان قدامها قاموس.
    arg2s:
      - المراقب سحبه منها.
      - المراقب سابه معاها.

- id: s045
  reasoning: physical_cause
  domain: technology
  en:
    contexts:
      - Her hairdryer is made for any voltage up to 240.
      - Her hairdryer cannot take more than 110 volts.
    arg1: The hotel's sockets supply 220 volts.
    arg2s:
      - The dryer worked perfectly.
      - The dryer burned out.
  arz:
    contexts:
      - السشوار بتاعها معمول لأي كهربا لحد 240 فولت.
      - السشوار بتاعها مايستحملش أكتر من 110 فولت.
    arg1: كهربة الفندق كانت 220 فولت.
    arg2s:
      - السشوار اشتغل تمام.
      - السشوار اتحرق.

- id: s046
  reasoning: need
  domain: sport
  en:
    contexts:
      - The club already has four excellent goalkeepers.
      - All the club's goalkeepers are injured for the season.
    arg1: The player on offer is a goalkeeper.
    arg2s:
      - They will pass on him.
      - They will sign him.
  arz:
    contexts:
      - النادي عنده أربع حراس مرمى ممتازين.
      - كل حراس النادي مصابين لآخر الموسم.
    arg1: اللاعب المعروض عليهم حارس مرمى.
    arg2s:
      - هيصرفوا نظر عنه.
      - هيتعاقدوا معاه.

- id: s047
  reasoning: social_expectation
  domain: neighbours
  en:
    contexts:
      - Our neighbours expect total quiet from eight in the evening.
      - In our building, music is considered fine until midnight.
    arg1: My son played the piano until ten.
    arg2s:
      - Somebody complained.
      - Nobody complained.
  arz:
    contexts:
      - جيراننا متعودين على هدوء تام من تمانية بالليل.
      - في عمارتنا المزيكا حاجة عادية لحد نص الليل.
    arg1: ابني عزف بيانو لحد الساعة عشرة.
    arg2s:
      - الجيران اشتكوا.
      - محدش اشتكى.

- id: s048
  reasoning: taste
  domain: celebrations
  en:
    contexts:
      - For Reem, the best part of a party is the surprise.
      - Reem hates being caught unprepared by anything.
    arg1: We told her about her party in advance.
    arg2s:
      - She was annoyed with us.
      - She was grateful to us.
  arz:
    contexts:
      - أحلى حاجة في أي حفلة عند ريم هي المفاجأة.
      - ريم بتكره أي حاجة تيجي لها على غفلة.
    arg1: إحنا قلنا لها على حفلتها قبلها بأسبوع.
    arg2s:
      - زعلت مننا.
      - شكرتنا من قلبها.

- id: s049
  reasoning: quantity
  domain: leisure
  en:
    contexts:
      - The book club will not discuss the novel for another two months.
      - The book club meets to discuss the novel in half an hour.
    arg1: Hala has thirty pages left.
    arg2s:
      - She is taking her time.
      - She is rushing to finish it.
  arz:
    contexts:
      - قدام جروب القراية شهرين على مناقشة الرواية.
      - جروب القراية هيتقابلوا كمان نص ساعة يناقشوا الرواية.
    arg1: هالة فاضل لها تلاتين صفحة.
    arg2s:
      - بتقرا على مهلها.
      - عمالة تقرا بسرعة.

- id: s050
  reasoning: rule
  domain: home
  en:
    contexts:
      - Our house rule is that whoever cooks also cleans up.
      - In our flat, the cook is excused from washing up.
    arg1: Tonight I am the cook.
    arg2s:
      - I am doing the dishes.
      - Someone else is doing the dishes.
  arz:
    contexts:
      - النظام في بيتنا إن اللي يطبخ ينضف وراه.
      - في شقتنا اللي بيطبخ بيتعفي من المواعين.
    arg1: الليلة الطبخ عليا أنا.
    arg2s:
      - أنا اللي هغسل الأطباق.
      - حد غيري هيغسل الأطباق.

- id: s051
  reasoning: physical_cause
  domain: home
  en:
    contexts:
      - The cleaning product I used gives natural stone a shine.
      - The cleaning product I used damages natural stone.
    arg1: Our kitchen floor is marble.
    arg2s:
      - It looks shinier now.
      - It looks duller now.
  arz:
    contexts:
      - المنظف اللي استعملته معمول لتلميع الحجر الطبيعي.
      - المنظف اللي استعملته بياكل في الحجر الطبيعي.
    arg1: أرضية مطبخنا رخام.
    arg2s:
      - لمعتها زادت.
      - لمعتها راحت.

- id: s052
  reasoning: need
  domain: home
  en:
    contexts:
      - Nader needs complete solitude to finish his thesis.
      - Nader needs someone at home to help him after surgery.
    arg1: His flatmates are away all week.
    arg2s:
      - He is glad.
      - He is upset.
  arz:
    contexts:
      - نادر محتاج يقعد لوحده خالص يخلص رسالته.
      - نادر محتاج حد في البيت يساعده بعد العملية.
    arg1: زمايله في السكن مسافرين طول الأسبوع.
    arg2s:
      - هو مبسوط.
      - هو متضايق.

- id: s053
  reasoning: social_expectation
  domain: sport
  en:
    contexts:
      - The regulars at this cafe are all devoted Real Madrid fans.
      - This cafe is full of Barcelona fans who loathe Real Madrid.
    arg1: I openly support Real Madrid.
    arg2s:
      - I am popular there.
      - I am unpopular there.
  arz:
    contexts:
      - القهوة دي كل زباينها أهلاوية متعصبين.
      - القهوة دي مليانة زملكاوية بيكرهوا الأهلي.
    arg1: أنا معروف إني بشجع الأهلي.
    arg2s:
      - الناس هناك بتحبني.
      - الناس هناك بتكرهني.

- id: s054
  reasoning: taste
  domain: travel
  en:
    contexts:
      - My husband is only comfortable on a firm bed.
      - My husband likes a bed as soft as a cloud.
    arg1: The hotel mattress was very firm.
    arg2s:
      - He slept wonderfully.
      - He slept terribly.
  arz:
    contexts:
      - جوزي مابيرتاحش غير على المراتب الناشفة.
      - جوزي بيحب السرير يبقى طري زي القطن.
    arg1: مرتبة الفندق كانت من النوع الناشف.
    arg2s:
      - نام نوم عميق.
      - نام نوم متقطع.

- id: s055
  reasoning: quantity
  domain: community
  en:
    contexts:
      - Mona's only rival in the election got nine hundred votes.
      - The one candidate running against Mona got three hundred votes.
    arg1: Mona received six hundred.
    arg2s:
      - Her supporters are miserable.
      - Her supporters are celebrating.
  arz:
    contexts:
      - منافس منى الوحيد في الانتخابات جاب تسعمية صوت.
      - المرشح الوحيد اللي نازل قدام منى خد تلتمية صوت.
    arg1: منى جابت ستمية.
    arg2s:
      - أنصارها زعلانين.
      - أنصارها بيحتفلوا.

- id: s056
  reasoning: rule
  domain: leisure
  en:
    contexts:
      - The aim of the game is to get rid of your cards.
      - In this game, every card you collect earns a point.
    arg1: Yara ended up with the most cards.
    arg2s:
      - She is upset about the result.
      - She is happy with the result.
  arz:
    contexts:
      - الهدف في اللعبة دي إنك تخلص من ورقك.
      - في اللعبة دي كل ورقة بتلمها بتكسبك نقطة.
    arg1: يارا طلع معاها أكبر عدد كروت.
    arg2s:
      - هي زعلانة من النتيجة.
      - هي مبسوطة بالنتيجة.

- id: s057
  reasoning: physical_cause
  domain: food
  en:
    contexts:
      - A cake of that size bakes in twenty minutes.
      - A cake of that size needs an hour and a half.
    arg1: Samira left it in the oven for fifty minutes.
    arg2s:
      - It was overdone.
      - It was underdone.
  arz:
    contexts:
      - الكيكة اللي بالحجم ده بتستوي في تلت ساعة.
      - الكيكة اللي بالحجم ده محتاجة ساعة ونص.
    arg1: سميرة سابتها في الفرن خمسين دقيقة.
    arg2s:
      - الكيكة طلعت محروقة.
      - الكيكة طلعت نية.

- id: s058
  reasoning: need
  domain: repairs
  en:
    contexts:
      - I was trying to remove the huge screws from a gate.
      - I was trying to tighten a screw in my glasses.
    arg1: My screwdriver was a tiny one made for glasses.
    arg2s:
      - The job was difficult.
      - The job was easy.
  arz:
    contexts:
      - كنت بحاول أفك مسامير البوابة الضخمة.
      - كنت بحاول أربط مسمار في نضارتي.
    arg1: المفك اللي معايا كان مفك نضارات صغير.
    arg2s:
      - الشغلانة كانت صعبة.
      - الشغلانة كانت سهلة.

- id: s059
  reasoning: social_expectation
  domain: family
  en:
    contexts:
      - In our family, the youngest always pours the tea.
      - In our family, pouring the tea is the eldest's privilege.
    arg1: Farida was the youngest at the table.
    arg2s:
      - She poured it herself.
      - She let someone else pour.
  arz:
    contexts:
      - في عيلتنا الصغير هو اللي بيصب الشاي دايما.
      - في عيلتنا أكبر واحد في القعدة هو اللي بيصب الشاي.
    arg1: فريدة كانت أصغر حد قاعد.
    arg2s:
      - صبته بنفسها.
      - سابت حد تاني يصبه.

- id: s060
  reasoning: taste
  domain: home
  en:
    contexts:
      - The newlyweds are passionate about antique furniture.
      - The newlyweds want everything in their home ultra-modern.
    arg1: The desk they inherited is a century old.
    arg2s:
      - They gave it pride of place.
      - They got rid of it.
  arz:
    contexts:
      - العرسان مهووسين بالعفش الأنتيكة.
      - العرسان عايزين كل حاجة في بيتهم على أحدث موضة.
    arg1: المكتب اللي جالهم من جدهم عمره مية سنة.
    arg2s:
      - حطوه في صدر الصالون.
      - اتخلصوا منه.

- id: s061
  reasoning: quantity
  domain: work
  en:
    contexts:
      - Dina's target for the year was ten flats.
      - Dina was expected to sell fifty flats this year.
    arg1: She sold twenty.
    arg2s:
      - Her manager praised her.
      - Her manager told her off.
  arz:
    contexts:
      - تارجت دينا السنة دي كان عشر شقق.
      - كان مطلوب من دينا تبيع خمسين شقة السنة دي.
    arg1: هي باعت عشرين شقة.
    arg2s:
      - مديرها شكر فيها.
      - مديرها زعق لها.

- id: s062
  reasoning: rule
  domain: technology
  en:
    contexts:
      - The television's warranty covers everything except the screen.
      - The television's warranty covers the screen alone.
    arg1: The fault was in the screen.
    arg2s:
      - They made us pay for the repair.
      - They repaired it for free.
  arz:
    contexts:
      - ضمان التلفزيون بيغطي كل حاجة إلا الشاشة.
      - ضمان التلفزيون على الشاشة لوحدها.
    arg1: العيب طلع في الشاشة.
    arg2s:
      - دفعونا تمن التصليح.
      - صلحوها ببلاش.

- id: s063
  reasoning: physical_cause
  domain: weather
  en:
    contexts:
      - The school stands at the lowest point of our street.
      - Our street slopes down from the school to the market.
    arg1: Dad's shop is next to the school.
    arg2s:
      - Rainwater always collects outside it.
      - Rainwater never collects outside it.
  arz:
    contexts:
      - المدرسة في أوطى حتة في شارعنا.
      - شارعنا نازل بميل من المدرسة لحد السوق.
    arg1: محل بابا جنب المدرسة.
    arg2s:
      - مية المطر بتتجمع قدامه.
      - مية المطر مابتتجمعش قدامه.

- id: s064
  reasoning: need
  domain: education
  en:
    contexts:
      - Amal's only free hours are before noon.
      - Amal is tied up at work every day until three.
    arg1: The driving lessons start at nine in the morning.
    arg2s:
      - She signed up for them.
      - She did not sign up for them.
  arz:
    contexts:
      - الوقت الوحيد الفاضي عند أمل هو قبل الضهر.
      - أمل مربوطة في الشغل كل يوم لحد العصر.
    arg1: دروس السواقة معادها تسعة الصبح.
    arg2s:
      - اشتركت فيها.
      - ماشتركتش فيها.

- id: s065
  reasoning: social_expectation
  domain: friends
  en:
    contexts:
      - Among Amr's friends, whoever has a birthday eats for free.
      - Among Amr's friends, whoever has a birthday pays for everyone.
    arg1: Last night's dinner was on Amr's birthday.
    arg2s:
      - He paid nothing.
      - He paid the whole bill.
  arz:
    contexts:
      - في شلتنا صاحب عيد الميلاد مابيدفعش حسابه.
      - في شلتنا صاحب عيد الميلاد بيعزم الكل.
    arg1: امبارح اتعشينا برا في عيد ميلاد عمرو.
    arg2s:
      - مادفعش مليم.
      - دفع الحساب كله.

- id: s066
  reasoning: taste
  domain: arts
  en:
    contexts:
      - Malak dreads having people look at her.
      - Malak adores being the centre of attention.
    arg1: Her job in the school play is backstage.
    arg2s:
      - She is pleased with it.
      - She is unhappy with it.
  arz:
    contexts:
      - ملك بتترعب من إن الناس تبص عليها.
      - ملك بتعشق تكون الأنظار كلها عليها.
    arg1: شغلتها في مسرحية المدرسة في الكواليس.
    arg2s:
      - هي راضية عنها.
      - هي متضايقة منها.

- id: s067
  reasoning: quantity
  domain: money
  en:
    contexts:
      - My uncle picked up some land for one million last year.
      - Last year my uncle paid five million for some land.
    arg1: Yesterday he sold it for three million.
    arg2s:
      - He calls the deal a success.
      - He calls the deal a failure.
  arz:
    contexts:
      - عمي لقط حتة أرض بمليون السنة اللي فاتت.
      - عمي دفع خمسة مليون في حتة أرض السنة اللي فاتت.
    arg1: امبارح باعها بتلاتة مليون.
    arg2s:
      - شايف إنها صفقة كسبانة.
      - شايف إنها صفقة خسرانة.

- id: s068
  reasoning: rule
  domain: farming
  en:
    contexts:
      - Today the canal water is reserved for the western fields.
      - Today it is the eastern fields' turn for canal water.
    arg1: Our land lies to the east.
    arg2s:
      - We are not irrigating today.
      - We are irrigating today.
  arz:
    contexts:
      - مية الترعة النهارده محجوزة للغيطان الغربية.
      - النهارده دور الغيطان الشرقية في مية الترعة.
    arg1: أرضنا في الناحية الشرقية.
    arg2s:
      - مش هنروي النهارده.
      - هنروي النهارده.

- id: s069
  reasoning: physical_cause
  domain: nature
  en:
    contexts:
      - The tide here never comes more than a metre up the beach.
      - At night the tide comes twenty metres up the beach.
    arg1: The children built a sandcastle ten metres from the water.
    arg2s:
      - It was intact in the morning.
      - It was gone by morning.
  arz:
    contexts:
      - الموج هنا عمره ما بيطلع على الشط أكتر من متر.
      - الموج بالليل بيطلع على الشط عشرين متر.
    arg1: العيال بنوا بيت رمل على بعد عشرة متر من المية.
    arg2s:
      - الصبح لقوه زي ما هو.
      - الصبح لقوه اختفى.

- id: s070
  reasoning: need
  domain: travel
  en:
    contexts:
      - The hitchhikers were trying to get to the north coast.
      - The hitchhikers had to reach a town in the far south.
    arg1: The driver who stopped was heading north.
    arg2s:
      - They climbed in with him.
      - They waited for another car.
  arz:
    contexts:
      - الشباب كانوا بيحاولوا يوصلوا من القاهرة لإسكندرية.
      - الشباب كانوا عايزين توصيلة من القاهرة للصعيد.
    arg1: السواق اللي وقف لهم كان رايح إسكندرية.
    arg2s:
      - ركبوا معاه.
      - استنوا عربية تانية.

- id: s071
  reasoning: social_expectation
  domain: hospitality
  en:
    contexts:
      - In our town, evening guests expect just a cup of tea.
      - In our town, evening guests expect a full dinner.
    arg1: Our visitors are coming in the evening.
    arg2s:
      - We are not going to cook for them.
      - We are going to cook for them.
  arz:
    contexts:
      - في بلدنا الضيف اللي ييجي بالليل واجبه كوباية شاي وخلاص.
      - في بلدنا الضيف اللي ييجي بالليل لازم يتعمل له عشا.
    arg1: ضيوفنا جايين يزورونا بالليل.
    arg2s:
      - مش هنطبخ لهم.
      - هنطبخ لهم.

- id: s072
  reasoning: taste
  domain: transport
  en:
    contexts:
      - My cousin only likes driving on straight roads.
      - My cousin finds winding roads exhilarating.
    arg1: The mountain route is all bends.
    arg2s:
      - He always avoids it.
      - He always takes it.
  arz:
    contexts:
      - ابن عمي بيحب الطريق يبقى مستقيم زي المسطرة.
      - ابن عمي بيستمتع بالسواقة في الطرق اللي بتلف كتير.
    arg1: طريق الجبل كله لفات.
    arg2s:
      - دايما بيتجنبه.
      - دايما بيمشي منه.

- id: s073
  reasoning: quantity
  domain: education
  en:
    contexts:
      - A dozen pupils signed up for the school trip.
      - The school trip has attracted fifty pupils.
    arg1: The bus seats thirty.
    arg2s:
      - We are not booking another one.
      - We are booking another one.
  arz:
    contexts:
      - اتناشر تلميذ اشتركوا في رحلة المدرسة.
      - رحلة المدرسة طالع فيها خمسين تلميذ.
    arg1: الأتوبيس بيشيل تلاتين راكب.
    arg2s:
      - مش هنحجز أتوبيس تاني.
      - هنحجز أتوبيس تاني.

- id: s074
  reasoning: rule
  domain: education
  en:
    contexts:
      - Students take the oral exam in reverse alphabetical order.
      - Students are called in for the oral exam in alphabetical order.
    arg1: My name starts with A.
    arg2s:
      - I went in near the end.
      - I went in near the beginning.
  arz:
    contexts:
      - في امتحان الشفوي بيدخلونا بالعكس من الياء للألف.
      - امتحان الشفوي بيندهوا فيه الطلبة بالترتيب الأبجدي.
    arg1: اسمي بيبدأ بحرف الألف.
    arg2s:
      - دخلت في الآخر خالص.
      - دخلت من الأوائل.

- id: s075
  reasoning: physical_cause
  domain: food
  en:
    contexts:
      - This cheese keeps for months at anything below thirty degrees.
      - This cheese goes off quickly above five degrees.
    arg1: The storeroom stayed at fifteen degrees.
    arg2s:
      - The whole batch remained fresh.
      - The whole batch spoiled.
  arz:
    contexts:
      - الجبنة دي بتعيش شهور في أي حرارة تحت التلاتين.
      - الجبنة دي بتبوظ بسرعة فوق خمس درجات.
    arg1: حرارة المخزن كانت خمستاشر درجة.
    arg2s:
      - الكمية كلها فضلت سليمة.
      - الكمية كلها باظت.

- id: s076
  reasoning: need
  domain: arts
  en:
    contexts:
      - Sami needs a pitch-black sky to photograph the stars.
      - Sami needs bright moonlight for his desert photographs.
    arg1: There is a full moon tonight.
    arg2s:
      - He is postponing the shoot.
      - He is going ahead with the shoot.
  arz:
    contexts:
      - سامي محتاج سما ضلمة كحل يصور فيها النجوم.
      - سامي محتاج نور قمر قوي يصور فيه الصحرا.
    arg1: القمر الليلة بدر.
    arg2s:
      - هيأجل التصوير.
      - هيطلع يصور.

- id: s077
  reasoning: social_expectation
  domain: family
  en:
    contexts:
      - Bassem's mother expects no more than a monthly call.
      - Bassem's mother thinks a good son phones every day.
    arg1: He rings her once a week.
    arg2s:
      - She considers him attentive.
      - She considers him neglectful.
  arz:
    contexts:
      - أم باسم مش مستنية أكتر من مكالمة في الشهر.
      - أم باسم شايفة إن الابن البار يتصل كل يوم.
    arg1: هو بيكلمها مرة في الأسبوع.
    arg2s:
      - بتقول عليه حنين.
      - بتقول عليه مقصر.

- id: s078
  reasoning: taste
  domain: services
  en:
    contexts:
      - For me, the joy of a haircut is the conversation.
      - Chatter during a haircut drives me mad.
    arg1: The new barber hardly says a word.
    arg2s:
      - I will not go back to him.
      - I will go back to him.
  arz:
    contexts:
      - متعة الحلاقة عندي في الدردشة مع الحلاق.
      - الرغي وقت الحلاقة بيطلعني من هدومي.
    arg1: الحلاق الجديد كلامه قليل جدا.
    arg2s:
      - مش هروح له تاني.
      - هروح له تاني.

- id: s079
  reasoning: quantity
  domain: money
  en:
    contexts:
      - Our electricity bill is usually a mere hundred pounds.
      - We usually pay two thousand pounds a month for electricity.
    arg1: This month's bill is seven hundred.
    arg2s:
      - My father is annoyed.
      - My father is pleased.
  arz:
    contexts:
      - فاتورة الكهربا عندنا في العادي يادوب مية جنيه.
      - كل شهر بندفع ألفين جنيه بحالهم كهربا.
    arg1: فاتورة الشهر ده جت سبعمية.
    arg2s:
      - بابا متضايق.
      - بابا مبسوط.

- id: s080
  reasoning: rule
  domain: home
  en:
    contexts:
      - The lease permits any pet smaller than a dog.
      - The lease forbids any pet other than fish.
    arg1: The new tenant has a cat.
    arg2s:
      - The landlord raised no objection.
      - The landlord objected.
  arz:
    contexts:
      - عقد الإيجار بيسمح بأي حيوان أصغر من الكلب.
      - عقد الإيجار بيمنع أي حيوان غير السمك.
    arg1: الساكن الجديد عنده قطة.
    arg2s:
      - صاحب البيت ماعترضش.
      - صاحب البيت اعترض.

- id: s081
  reasoning: physical_cause
  domain: technology
  en:
    contexts:
      - The router's signal fades after about five metres.
      - The router has a range of a hundred metres.
    arg1: Your desk is fifteen metres from it.
    arg2s:
      - Your connection is weak.
      - Your connection is strong.
  arz:
    contexts:
      - إشارة الراوتر بتموت بعد حوالي خمسة متر.
      - الراوتر ده بيغطي لحد مية متر.
    arg1: مكتبك على بعد خمستاشر متر منه.
    arg2s:
      - النت عندك ضعيف.
      - النت عندك قوي.

- id: s082
  reasoning: need
  domain: money
  en:
    contexts:
      - Mervat earns dollars and does all her spending in pounds.
      - Mervat earns pounds and pays her son's tuition in dollars.
    arg1: The dollar has risen against the pound.
    arg2s:
      - She has more money to spare now.
      - She has less money to spare now.
  arz:
    contexts:
      - ميرفت بتقبض بالدولار وكل مصاريفها بالجنيه.
      - ميرفت بتقبض بالجنيه وبتدفع مصاريف جامعة ابنها بالدولار.
    arg1: الدولار غلي قدام الجنيه.
    arg2s:
      - الفلوس اللي بتفيض معاها زادت.
      - الفلوس اللي بتفيض معاها قلت.

- id: s083
  reasoning: social_expectation
  domain: celebrations
  en:
    contexts:
      - The neighbours expect their guests to liven up a visit with jokes.
      - The family next door were in deep mourning.
    arg1: Aunt Samia told jokes throughout her visit.
    arg2s:
      - They are very fond of her now.
      - They cannot stand her now.
  arz:
    contexts:
      - الجيران بيستنوا من الضيف إنه يفرفش القعدة.
      - الجيران كانوا متجمعين في عزا جدهم.
    arg1: طنط سامية فضلت تقول نكت طول الزيارة.
    arg2s:
      - بقوا بيحبوها أوي.
      - بقوا مش طايقينها.

- id: s084
  reasoning: taste
  domain: work
  en:
    contexts:
      - Our director is sick of being flattered.
      - Our director loves being showered with compliments.
    arg1: His new assistant never pays compliments.
    arg2s:
      - He is fond of her.
      - He dislikes her.
  arz:
    contexts:
      - مديرنا زهق من التطبيل والنفاق.
      - مديرنا بيموت في اللي يمدح فيه.
    arg1: مساعدته الجديدة مابتجاملش خالص.
    arg2s:
      - هو مستريح لها.
      - هو مستتقل دمها.

- id: s085
  reasoning: quantity
  domain: technology
  en:
    contexts:
      - Today I need my laptop for a ten-minute meeting.
      - Today I need my laptop for a nine-hour workshop.
    arg1: Its battery lasts four hours.
    arg2s:
      - I am leaving the charger at home.
      - I am taking the charger with me.
  arz:
    contexts:
      - النهارده محتاج اللابتوب في اجتماع عشر دقايق.
      - النهارده محتاج اللابتوب في ورشة هتقعد تسع ساعات.
    arg1: بطاريته بتقعد أربع ساعات.
    arg2s:
      - هسيب الشاحن في البيت.
      - هاخد الشاحن معايا.

- id: s086
  reasoning: rule
  domain: work
  en:
    contexts:
      - Hossam's shift at the factory officially ends at three.
      - Hossam's contract requires him to work until seven.
    arg1: Yesterday he clocked out at five.
    arg2s:
      - He was paid two hours' overtime.
      - He was docked two hours' pay.
  arz:
    contexts:
      - وردية حسام في المصنع بتخلص رسمي الساعة تلاتة.
      - عقد حسام بيلزمه يشتغل لحد الساعة سبعة.
    arg1: امبارح مضى انصراف الساعة خمسة.
    arg2s:
      - زودوا له أجر ساعتين.
      - خصموا منه أجر ساعتين.

- id: s087
  reasoning: physical_cause
  domain: home
  en:
    contexts:
      - Water pressure in the building gives out above the second floor.
      - The building's pump easily lifts water ten floors.
    arg1: My aunt lives on the fourth floor.
    arg2s:
      - Her taps barely drip.
      - Her taps run well.
  arz:
    contexts:
      - ضغط المية في العمارة آخره الدور التاني.
      - موتور العمارة بيرفع المية عشر أدوار بسهولة.
    arg1: خالتي ساكنة في الدور الرابع.
    arg2s:
      - المية عندها يادوب بتنقط.
      - المية عندها شديدة.

- id: s088
  reasoning: need
  domain: work
  en:
    contexts:
      - We had a lovely, sunny winter this year.
      - This winter brought one miserable downpour after another.
    arg1: Sameh sells umbrellas for a living.
    arg2s:
      - He had a terrible season.
      - He had a wonderful season.
  arz:
    contexts:
      - الشتا السنة دي كان جميل وشمسه طالعة.
      - الشتا السنة دي كان كله مطر وبهدلة.
    arg1: سامح بيسترزق من بيع شماسي المطر.
    arg2s:
      - موسمه كان زي الزفت.
      - موسمه كان هايل.

- id: s089
  reasoning: social_expectation
  domain: work
  en:
    contexts:
      - My colleagues each put just twenty pounds into the collection.
      - My colleagues each put two thousand pounds into the collection.
    arg1: I put in three hundred.
    arg2s:
      - They called me generous.
      - They called me stingy.
  arz:
    contexts:
      - كل واحد من زمايلي دفع يادوب عشرين جنيه في الهدية.
      - كل واحد من زمايلي دفع ألفين جنيه بحالهم في الهدية.
    arg1: أنا دفعت تلتمية.
    arg2s:
      - قالوا عليا كريم.
      - قالوا عليا بخيل.

- id: s090
  reasoning: taste
  domain: leisure
  en:
    contexts:
      - The children only like swimming in very warm water.
      - The children love swimming in icy water.
    arg1: The pool is cold this month.
    arg2s:
      - They refuse to get in.
      - They swim every day.
  arz:
    contexts:
      - العيال بيحبوا يعوموا في مية دافية.
      - العيال متعتهم كلها في المية الساقعة تلج.
    arg1: مية البيسين ساقعة الشهر ده.
    arg2s:
      - بيرفضوا ينزلوه.
      - بينزلوه كل يوم.

- id: s091
  reasoning: quantity
  domain: home
  en:
    contexts:
      - Painting the whole flat will take thirty litres.
      - Four litres will cover the one room being painted.
    arg1: The painter has ten litres.
    arg2s:
      - He is buying more.
      - He is not buying any more.
  arz:
    contexts:
      - دهان الشقة كلها هياخد تلاتين لتر بويا.
      - الأوضة اللي هتتدهن يكفيها أربعة لتر بويا.
    arg1: النقاش معاه عشرة لتر.
    arg2s:
      - هيشتري بويا زيادة.
      - مش هيشتري بويا زيادة.

- id: s092
  reasoning: rule
  domain: money
  en:
    contexts:
      - Any cheque above ten thousand needs the manager's approval.
      - Tellers can cash anything under a million on their own.
    arg1: My cheque was for fifty thousand.
    arg2s:
      - The teller called the manager.
      - The teller did not call the manager.
  arz:
    contexts:
      - أي شيك فوق العشر آلاف لازم له موافقة المدير.
      - موظف البنك من حقه يصرف لوحده لحد مليون.
    arg1: الشيك بتاعي كان بخمسين ألف.
    arg2s:
      - الموظف رجع للمدير.
      - الموظف مارجعش للمدير.

- id: s093
  reasoning: physical_cause
  domain: health
  en:
    contexts:
      - The dentist's anaesthetic lasts a good six hours.
      - The dentist's anaesthetic wears off within an hour.
    arg1: I had the injection three hours ago.
    arg2s:
      - I cannot feel my lip.
      - I can feel my lip.
  arz:
    contexts:
      - بنج دكتور السنان بيقعد ست ساعات بحالهم.
      - بنج دكتور السنان بيروح في خلال ساعة.
    arg1: أنا خدت الحقنة من تلات ساعات.
    arg2s:
      - مش حاسس بشفتي.
      - حاسس بشفتي.

- id: s094
  reasoning: need
  domain: work
  en:
    contexts:
      - The town's electricity has been wonderfully reliable all year.
      - The town has been suffering dreadful blackouts all year.
    arg1: Our company rents out generators.
    arg2s:
      - Our profits have collapsed.
      - Our profits have soared.
  arz:
    contexts:
      - الكهربا في البلد ممتازة ومنتظمة طول السنة.
      - البلد بتعاني من قطع النور طول السنة.
    arg1: شركتنا بتأجر مولدات.
    arg2s:
      - أرباحنا قلت جدا.
      - أرباحنا زادت جدا.

- id: s095
  reasoning: social_expectation
  domain: work
  en:
    contexts:
      - Maged has just been demoted in disgrace.
      - Maged has just been given a big promotion.
    arg1: Heba is his bitterest rival.
    arg2s:
      - She is in high spirits.
      - She is in low spirits.
  arz:
    contexts:
      - ماجد اتشال من منصبه بفضيحة النهارده.
      - ماجد خد ترقية كبيرة النهارده.
    arg1: هبة عدوته من زمان.
    arg2s:
      - هي مبسوطة أوي.
      - هي متضايقة أوي.

- id: s096
  reasoning: taste
  domain: shopping
  en:
    contexts:
      - Grandma thinks heavy perfume is vulgar.
      - Grandma likes a perfume that fills the room.
    arg1: The one we bought her is very faint.
    arg2s:
      - She wears it daily.
      - She never wears it.
  arz:
    contexts:
      - تيتة شايفة إن البرفان التقيل حاجة بلدي.
      - تيتة بتحب البرفان اللي ريحته تملا المكان.
    arg1: البرفان اللي جبناه لها ريحته خفيفة أوي.
    arg2s:
      - بتحط منه كل يوم.
      - مابتحطش منه أبدا.

- id: s097
  reasoning: quantity
  domain: media
  en:
    contexts:
      - The magazine wants a feature of three thousand words.
      - The editor asked for an article of five hundred words.
    arg1: My draft has a thousand words.
    arg2s:
      - I am making it longer.
      - I am making it shorter.
  arz:
    contexts:
      - المجلة عايزة موضوع من تلات آلاف كلمة.
      - رئيس التحرير طالب مقال من خمسمية كلمة.
    arg1: المسودة بتاعتي ألف كلمة.
    arg2s:
      - هطولها شوية.
      - هختصرها شوية.

- id: s098
  reasoning: rule
  domain: officialdom
  en:
    contexts:
      - White backgrounds are no longer valid for consulate photos.
      - The consulate requires a plain light background in photos.
    arg1: Her photo had a white background.
    arg2s:
      - The clerk rejected it.
      - The clerk accepted it.
  arz:
    contexts:
      - الخلفية البيضا مابقتش تنفع في صور القنصلية.
      - القنصلية بتطلب صور خلفيتها فاتحة وسادة.
    arg1: صورتها كانت بخلفية بيضا.
    arg2s:
      - الموظفة رفضتها.
      - الموظفة قبلتها.

- id: s099
  reasoning: physical_cause
  domain: home
  en:
    contexts:
      - The blanket must not be washed above twenty degrees.
      - The blanket can be washed at up to ninety degrees.
    arg1: Hazem washed it at forty.
    arg2s:
      - It shrank.
      - It did not shrink.
  arz:
    contexts:
      - البطانية دي ماينفعش تتغسل على أكتر من عشرين درجة.
      - البطانية دي بتستحمل الغسيل لحد تسعين درجة.
    arg1: حازم غسلها على أربعين.
    arg2s:
      - كشت.
      - حجمها فضل زي ما هو.

- id: s100
  reasoning: need
  domain: officialdom
  en:
    contexts:
      - Laila's passport is valid for another five years.
      - Laila's passport expires at the end of this week.
    arg1: Her trip abroad is next month.
    arg2s:
      - She does not plan to renew it before travelling.
      - She plans to renew it before travelling.
  arz:
    contexts:
      - باسبور ليلى ساري خمس سنين كمان.
      - باسبور ليلى هينتهي آخر الأسبوع ده.
    arg1: سفرها برا مصر الشهر الجاي.
    arg2s:
      - مش ناوية تجدده قبل السفر.
      - ناوية تجدده قبل السفر.

- id: s101
  reasoning: social_expectation
  domain: work
  en:
    contexts:
      - Each speaker at the ceremony was meant to take five minutes.
      - The guest speaker was meant to fill a whole hour.
    arg1: The minister spoke for half an hour.
    arg2s:
      - The organisers found it too long.
      - The organisers found it too short.
  arz:
    contexts:
      - كل متحدث في الحفل كان المفروض ياخد خمس دقايق.
      - ضيف الحفل كان المفروض يتكلم ساعة كاملة.
    arg1: كلمة الوزير خدت نص ساعة.
    arg2s:
      - المنظمين شافوها أطول من اللازم.
      - المنظمين شافوها أقصر من اللازم.

- id: s102
  reasoning: taste
  domain: services
  en:
    contexts:
      - Mrs Azza would always rather talk than type.
      - Mrs Azza would do anything to avoid a phone call.
    arg1: Her bank now handles everything by text.
    arg2s:
      - She is unhappy about the change.
      - She is happy about the change.
  arz:
    contexts:
      - مدام عزة بتحب المكالمات أكتر بكتير من الرسايل.
      - مدام عزة بتكره مكالمات التليفون موت.
    arg1: البنك بتاعها بقى بيخلص كل حاجة بالرسايل.
    arg2s:
      - التغيير مش عاجبها.
      - التغيير عاجبها.

- id: s103
  reasoning: quantity
  domain: sport
  en:
    contexts:
      - We won the first leg of the semi-final comfortably.
      - We lost the first leg of the semi-final by two goals.
    arg1: The second leg ended in a draw.
    arg2s:
      - Our fans went home happy.
      - Our fans went home dejected.
  arz:
    contexts:
      - كسبنا ماتش الذهاب في قبل النهائي بسهولة.
      - خسرنا ماتش الذهاب في قبل النهائي بجونين.
    arg1: ماتش العودة خلص تعادل.
    arg2s:
      - جمهورنا روح فرحان.
      - جمهورنا روح مقهور.

- id: s104
  reasoning: rule
  domain: education
  en:
    contexts:
      - The study grant is restricted to people living near campus.
      - Dormitory places are reserved for students living far from campus.
    arg1: Mariam lives five hundred kilometres away.
    arg2s:
      - Her application was turned down.
      - Her application was approved.
  arz:
    contexts:
      - منحة الجامعة مابيدوهاش غير للي ساكنين جنبها.
      - المدينة الجامعية معمولة للطلبة اللي ساكنين بعيد عن الجامعة.
    arg1: مريم ساكنة على بعد خمسمية كيلو.
    arg2s:
      - طلبها اترفض.
      - طلبها اتقبل.

- id: s105
  reasoning: physical_cause
  domain: nature
  en:
    contexts:
      - The current flows hard from the island towards the bridge.
      - A strong current runs from the bridge to the island.
    arg1: We rowed from the bridge to the island.
    arg2s:
      - The trip was exhausting.
      - The trip was effortless.
  arz:
    contexts:
      - التيار جاي بقوة من الجزيرة ناحية الكوبري.
      - فيه تيار شديد ماشي من الكوبري للجزيرة.
    arg1: إحنا قدفنا من الكوبري للجزيرة.
    arg2s:
      - المشوار كان متعب.
      - المشوار كان سهل.

- id: s106
  reasoning: need
  domain: food
  en:
    contexts:
      - The chef wanted very ripe tomatoes for a sauce.
      - The chef wanted green tomatoes for pickling.
    arg1: The ones in the crate were deep red.
    arg2s:
      - He took them all.
      - He sent them back.
  arz:
    contexts:
      - الشيف كان عايز طماطم مستوية أوي للصلصة.
      - الشيف كان عايز طماطم خضرا للمخلل.
    arg1: اللي في القفص كانت حمرا دم.
    arg2s:
      - خدها كلها.
      - رجعها كلها.

- id: s107
  reasoning: social_expectation
  domain: hospitality
  en:
    contexts:
      - Mona's in-laws feel insulted when a guest brings food.
      - Mona's in-laws expect every guest to bring a dish.
    arg1: She turned up with a home-made pie.
    arg2s:
      - She made a bad impression.
      - She made a good impression.
  arz:
    contexts:
      - أهل خطيب منى بيعتبروها إهانة إن الضيف يجيب أكل معاه.
      - أهل خطيب منى بيحبوا الضيف يدخل عليهم بأكلة من عمايله.
    arg1: هي راحت لهم بحلة محشي.
    arg2s:
      - خدوا عنها فكرة وحشة.
      - خدوا عنها فكرة حلوة.

- id: s108
  reasoning: taste
  domain: arts
  en:
    contexts:
      - The collector has a passion for abstract art.
      - The collector wants paintings to look like photographs.
    arg1: The last painting in the gallery was a composition of pure shapes.
    arg2s:
      - He decided to buy it.
      - He refused to buy it.
  arz:
    contexts:
      - الراجل ده غاوي لوحات وبيموت في الفن التجريدي.
      - الراجل ده بيحب اللوحة تبان كأنها صورة حقيقية.
    arg1: آخر لوحة في المعرض كانت كلها أشكال هندسية.
    arg2s:
      - قرر يشتريها.
      - رفض يشتريها.

- id: s109
  reasoning: quantity
  domain: transport
  en:
    contexts:
      - The station is an hour from Nadia's house.
      - Nadia lives five minutes from the station.
    arg1: She left half an hour before her train.
    arg2s:
      - She missed it.
      - She caught it.
  arz:
    contexts:
      - المشوار من بيت نادية للمحطة بياخد ساعة.
      - نادية ساكنة على بعد خمس دقايق من المحطة.
    arg1: هي نزلت قبل معاد القطر بنص ساعة.
    arg2s:
      - القطر فاتها.
      - لحقت القطر.

- id: s110
  reasoning: rule
  domain: arts
  en:
    contexts:
      - The competition is strictly for unpublished stories.
      - The prize is for stories that have already been printed.
    arg1: Adel's story appeared in a magazine.
    arg2s:
      - The judges disqualified it.
      - The judges declared it eligible.
  arz:
    contexts:
      - المسابقة شرطها إن القصة تكون عمرها ما اتنشرت.
      - الجايزة معمولة للقصص اللي اتطبعت قبل كده.
    arg1: قصة عادل نزلت في مجلة.
    arg2s:
      - اللجنة استبعدتها.
      - اللجنة قبلت مشاركتها.

- id: s111
  reasoning: physical_cause
  domain: farming
  en:
    contexts:
      - The spray the farmer used kills only flies.
      - The spray the farmer used is deadly to every kind of snail.
    arg1: The pests in his field were snails.
    arg2s:
      - The crop was ruined.
      - The crop was saved.
  arz:
    contexts:
      - المبيد اللي الفلاح رشه مابيموتش غير الدبان.
      - المبيد اللي الفلاح رشه بيموت كل أنواع الدود.
    arg1: الآفة اللي في غيطه كانت دود.
    arg2s:
      - المحصول باظ.
      - المحصول طلع سليم.

- id: s112
  reasoning: need
  domain: family
  en:
    contexts:
      - Our baby can only fall asleep with background noise.
      - Our baby needs total silence to sleep.
    arg1: The fan in her room is noisy.
    arg2s:
      - We leave it on at night.
      - We switch it off at night.
  arz:
    contexts:
      - بنتنا مابتعرفش تنام غير على دوشة جنبها.
      - بنتنا لازم تنام في سكوت تام.
    arg1: مروحة أوضتها صوتها عالي.
    arg2s:
      - بنسيبها شغالة بالليل.
      - بنطفيها بالليل.

- id: s113
  reasoning: social_expectation
  domain: neighbours
  en:
    contexts:
      - Around here, it is rude for newcomers to visit the neighbours first.
      - Around here, newcomers are expected to visit their neighbours first.
    arg1: We have just moved in.
    arg2s:
      - We will let them come to us.
      - We will go to see them first.
  arz:
    contexts:
      - العرف هنا إن السكان القدام يزوروا الجداد الأول.
      - الأصول هنا إن الساكن الجديد هو اللي يبدأ بالزيارة.
    arg1: إحنا سكان جداد في الشارع.
    arg2s:
      - هنستنى الجيران يزورونا.
      - هنروح نزور الجيران الأول.

- id: s114
  reasoning: taste
  domain: leisure
  en:
    contexts:
      - The twins enjoy games that require no thinking.
      - The twins enjoy games that reward clever planning.
    arg1: Their new game depends entirely on dice.
    arg2s:
      - They play it constantly.
      - They hardly ever play it.
  arz:
    contexts:
      - التوأم بيحبوا الألعاب اللي مافيهاش أي تفكير.
      - التوأم بيحبوا الألعاب اللي فيها تخطيط وذكاء.
    arg1: لعبتهم الجديدة معتمدة كلها على الزهر.
    arg2s:
      - بيلعبوها ليل نهار.
      - نادر أوي يلعبوها.

- id: s115
  reasoning: quantity
  domain: arts
  en:
    contexts:
      - The band was only hoping for an audience of fifty.
      - The band was counting on a crowd of twenty thousand.
    arg1: Five hundred people came to the concert.
    arg2s:
      - The singer was thrilled.
      - The singer felt let down.
  arz:
    contexts:
      - الفرقة كان كل أملها يحضر لها خمسين نفر.
      - الفرقة كانت عاملة حسابها على عشرين ألف متفرج.
    arg1: الحفلة حضرها خمسميت شخص.
    arg2s:
      - المغني كان في قمة السعادة.
      - المغني كان مكسور الخاطر.

- id: s116
  reasoning: rule
  domain: nature
  en:
    contexts:
      - The fishing season on the lake lasts all spring.
      - Fishing on the lake is banned from March to June.
    arg1: The men cast their nets in April.
    arg2s:
      - The patrol let them carry on.
      - The patrol arrested them.
  arz:
    contexts:
      - موسم الصيد في البحيرة مفتوح طول الربيع.
      - الصيد في البحيرة ممنوع من مارس ليونيو.
    arg1: الصيادين رموا الشبك في أبريل.
    arg2s:
      - الدورية سابتهم يكملوا.
      - الدورية قبضت عليهم.

- id: s117
  reasoning: physical_cause
  domain: health
  en:
    contexts:
      - Anything beyond arm's length is a blur to Grandpa.
      - Grandpa sees distant things far better than close ones.
    arg1: The sign was across the street.
    arg2s:
      - He could not read it.
      - He read it easily.
  arz:
    contexts:
      - أي حاجة أبعد من متر جدي بيشوفها مزغللة.
      - جدي بيشوف البعيد أحسن بكتير من القريب.
    arg1: اليافطة كانت الناحية التانية من الشارع.
    arg2s:
      - ماعرفش يقراها.
      - قراها بسهولة.

- id: s118
  reasoning: need
  domain: education
  en:
    contexts:
      - Ziad keeps failing anything that involves numbers.
      - Ziad is brilliant at every subject except English.
    arg1: The catch-up class is for maths.
    arg2s:
      - His parents are enrolling him.
      - His parents are not enrolling him.
  arz:
    contexts:
      - زياد بيسقط في أي مادة فيها أرقام.
      - زياد ممتاز في كل المواد ما عدا الإنجليزي.
    arg1: مجموعة التقوية دي في الحساب.
    arg2s:
      - أهله هيقدموا له فيها.
      - أهله مش هيقدموا له فيها.

- id: s119
  reasoning: social_expectation
  domain: family
  en:
    contexts:
      - In our family, an early engagement is something to boast about.
      - Our family frowns on getting engaged before graduation.
    arg1: My nephew got engaged in his first year at university.
    arg2s:
      - His parents are pleased with him.
      - His parents are upset with him.
  arz:
    contexts:
      - عيلتنا بتتباهى بالشاب اللي يخطب بدري.
      - في عيلتنا عيب الشاب يخطب قبل ما يتخرج.
    arg1: ابن أختي خطب في أولى جامعة.
    arg2s:
      - أهله مبسوطين منه.
      - أهله زعلانين منه.

- id: s120
  reasoning: taste
  domain: work
  en:
    contexts:
      - Nabil is thoroughly fed up with city life.
      - Nabil is madly in love with city life.
    arg1: His firm is transferring him to a village.
    arg2s:
      - He is looking forward to the move.
      - He is dreading the move.
  arz:
    contexts:
      - نبيل طهق من عيشة المدينة على الآخر.
      - نبيل بيعشق عيشة المدينة بكل تفاصيلها.
    arg1: شركته هتنقله قرية صغيرة.
    arg2s:
      - هو متحمس للنقل.
      - هو شايل هم النقل.
