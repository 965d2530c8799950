import { Phrases } from "../../../common/phrases.js";

/** Greetings, thanks and acknowledgements. */
export const SOCIAL =
  new Phrases(`hi|hello|hey|yo|good (morning|afternoon|evening|night)|morning|bye|goodbye|see (you|ya)|thanks?|thx|ty|cheers|cool|nice|great|perfect
  awesome|lol|ha(ha)+|wow|sorry|oops|never ?mind|nvm|got it|makes sense|i see|understood|no|nope|how are (you|things)|hows it going|whats up|are you (there|ok)|you there
  (youre|you are) (the best|great|awesome|amazing|right)|well done|good (job|work)|happy|merry|im back|brb|that (works|worked|helps|helped)|who are you|welcome|congrat*
  hiya|heya|howdy|appreciate*|brilliant|lovely|neat|sweet|noted|gotcha|hm+|oh|ah|fair enough|no (worries|problem)|my bad|take care|love (it|you)|interesting|fine|alright|sounds good
  genial|entendido|de nada|hasta|jaja*|super|nickel|coucou|bonne|servus|alles klar|passt|prima|beleza|valeu|ясно|понял*|понятно|отлично|круто|ага|好的|明白|哈哈|了解|なるほど|알겠
  hola|buen(os|as) (días|tardes|noches)|(muchas )?gracias|adiós|perfecto|bonjour|bonsoir|salut|merci|au revoir|hallo|guten (morgen|tag|abend)|gute nacht|danke|vielen dank
  tschüss|olá|oi|bom dia|boa (tarde|noite)|obrigad[oa]|ciao|buongiorno|grazie|bedankt|dank je|cześć|dzięk*|bună|mulțumesc|привет|здравствуй*|спасибо|пока|добр(ое|ый)
  你好|您好|谢谢|謝謝|再见|早上好|晚安|こんにちは|おはよう|こんばんは|ありがとう|おやすみ|안녕|고마|감사|नमस्ते|धन्यवाद|शुक्रिया|merhaba|selam|teşekkür*|xin chào|cảm ơn|شكرا|مرحبا|السلام`);

/** Agreement with what the assistant proposed. */
export const ASSENT =
  new Phrases(`yes|yeah|yep|yup|y|sure|ok|okay|alright|please( do)?|do (it|that|so)|go( ahead| for it)?|lets (do it|go)|sounds good|proceed|start|both
  (option |number )?([0-9]|[abc])$|the (first|second|third|last|former|latter)|sí|vale|dale|hazlo|adelante|oui|daccord|vas y|ja|mach|sim|pode|va bene|tak|da|да|давай|хорошо
  好|是|可以|行|はい|お願い|네|응|हाँ|evet|tamam|vâng|نعم`);

/** A request to go on with, repeat or repair the last task. */
export const CONTINUATION =
  new Phrases(`continue|go on|keep going|carry on|next( step| one)?$|resume|finish|(try )?again|retry|another|one more|more$|(do )?the same|same (for|thing|with)
  still|(it|that) (still |didnt |doesnt )|now (in|for|with)|and (of|for|in|the)|(what|how) about|continúa|sigue|otra vez|otro|encore|weiter|nochmal|continua|продолж*|дальше|ещё
  继续|再来|再试|続け|もう一度|계속|जारी|devam|tiếp tục|تابع`);

/** Work that is large whatever its object. */
export const UNDERTAKING =
  new Phrases(`migrate|migration (of|from|to)|architect|re ?architect|re ?design|overhaul|port(?= (the|our|my|this|it))|reverse engineer|moderni.e|internationali.e|audit(?! (log|trail))|rewrite (it|everything|~ (whole|entire) ~ [^ ]+|~ (app|project|service|backend|module|codebase|engine)) (in|from scratch)
  convert the (project|codebase|app|repo)|(literature|systematic) review|business plan|root cause|train a|fine ?tune (a|the)|backtest|(split|break up|decompose) the monolith|re ?platform|rebuild|restructure|redo (our|the whole)|harden|scale (the|our|it)|due diligence|roadmap|go to market|clone of|roll (it )?out|refais|rehaz|reescreva|riscrivi|modernisier*|改造|重写|刷新
  migra|migrar|migre[rz]?|migrier*|migrează|zmigruj|audita|audite|réécris|reescrib*|мигр*|перепиши|спроектируй|аудит|迁移|遷移|架构|调研|移行|마이그레이션|zaprojektuj`);

/** Making something, which is as large as the thing made. */
const MAKING = `build|create|develop|design|implement|write|make(?! (sure|the change|it|this))|plan|ship|launch|stand up|code|set up(?= (a|an|our) )|haz(me)?|monta|programmiere|сделай|напиши|做|diseña|crea|construye|desarrolla|implementa|conçois|crée|développe|construis|implémente
  entwirf|baue?|entwickle|erstelle|implementiere|constru(a|ir)|crie|desenvolva|projete|progetta|sviluppa|costruisci|ontwerp|bouw|zbuduj|создай|разработай|реализуй|построй
  设计|实现|开发|搭建|构建|設計|実装|構築|開発|설계|구현|개발|डिज़ाइन|बनाओ|tasarla|geliştir|thiết kế|xây dựng|صمم|طور`;

const LARGE_THING = `systems?|platform|architecture|infrastructure|app|application|website|shop|game|aplicación|aplicativo|приложение|compiler|interpreter
  pipeline|cluster|micro ?services|monolith|backend|engine|framework|marketplace|saas|crm|erp|curriculum|course|novel|thesis|strategy|scheduler|library|portal|clone|kernel|emulator|warehouse|network|protocol|language|(text)?book|service|software|product|suite|site|tool|editor|stack|cloud
  logiciel|moteur|red social|tienda|marktplatz|anwendung|сервис|маркетплейс|网站|游戏|应用|アプリ|サイト|앱
  sistema|plataforma|arquitectura|système|plateforme|architektur|plattform|piattaforma|*systeem|систем*|платформ*|архитектур*|系统|平台|システム|시스템|सिस्टम|sistem*|hệ thống|نظام*`;

// The thing must be the verb's object, so no preposition comes between them. Some languages put it first.
const NO_PREPOSITION = "(?!(for|to|in|of|on|that|which|about|with|from) )";
export const MAKES = new Phrases(MAKING);
export const LARGE = new Phrases(LARGE_THING);
export const MAKES_LARGE_THING = new Phrases(
  `(${MAKING}) (${NO_PREPOSITION}[^ ]+ ){0,7}(${LARGE_THING})(?! (bio|name|icon|logo|prompt|message|description|idea))`,
  `(システム|시스템|सिस्टम|sistem*) ([^ ]+ ){0,8}(${MAKING})`,
);
export const ASKS_ABOUT = new Phrases(
  "what|whats|who|when|why|is|are|does|did|explain|define|tell me|show|how (does|do|is|many|much|long)",
);
export const WHOLE_PROJECT = new Phrases(
  "(whole|entire|across the|across our) ([^ ]+ )?(codebase|project|app|application|repo|system|stack|product|site)|代码库|整个项目",
);

export const BREADTH =
  new Phrases(`(whole|entire)(?! (file|name|path|text|list|output|day))|(complete|full) (stack|system|app|rewrite|coverage)|every (module|package|service|file|page|chapter)|all (of )?(the |our |[0-9]+ )?(services|modules|repos|packages)
  everywhere|throughout|(all|every) (our|of our)|every [^ ]+ and|without (downtime|breaking)|millions?|global|start to finish|production ready|enterprise|across|from scratch|end to end|codebase|monorepo|legacy|in production|zero downtime|distributed|real ?time|multi ?(tenant|player|region|device)|scalable
  ([0-9]+|three|six|twelve) (month|week|year|chapter)|tod[oa] (el|la|o|a|nuestr*)|desde cero|complet[oa]|compleet|toute? (le|la|notre)|de zéro|gesamte*|ganze*|komplette*|von grund auf|do zero|da zero
  întreag*|cał[ya]|od zera|весь|всю|все|entier[ea]?|intero|entera|tous (nos|les)|alle|vollständig|所有|全面|一から|с нуля|полн(ый|ую)|整个|全部|从零|完整|全体|ゼロから|전체|처음부터|पूरा|शुरू से|tüm|sıfırdan|toàn bộ|từ đầu|كامل*|من الصفر`);

/** Work of several steps. */
export const EFFORT_VERB =
  new Phrases(`debug|troubleshoot|diagnose|investigate|(find|figure|work) out (why|what|how)|refactor|optimi[sz]e|speed up|implement|review|analy[sz]e|compare|evaluate
  look into|track down|dig (up|into)|sort (it )?out|go (through|over)|put together|clean up|tidy|organi[sz]e|critique|rework|outline|estimate|solve|hook|support|allow|replace|help me (decide|choose|pick|prepare)|walk me through
  research|prove|derive|scrape|configure|set up|integrate|upgrade|resolve|validate|automate|deploy|plan (a|an|the|my|our|out)|(a|meal|lesson|project|study) plan|prepare|draft|plot|benchmark|profile (the|it|my|our)|build|develop|design`);
export const EFFORT = new Phrases(`pros and cons|trade ?offs?|analysis
  script|tests(?<!run the tests)|dockerfile|endpoint|function|class|component|feature|algorithm|program|blog post|essay|report|letter|article|itinerary|presentation|proposal|worked example|step by step
  bugs?|crash*|fail(s|ing|ed)|flaky|broken|leak*|slow|traceback|deadlock|regression|keeps [^ ]+ing|sometimes|wrong|why (is|did|does) (the|my|this|it|our)|(doesnt|not|isnt|wont) (work|working|load|start|compile)
  compara|compare[rz]?|vergleich*|confronta|analiza|analis[ae]|analysier*|revisa|depura|corrige|corrija|arregla*|averigua|rédige|redacta|skript|pruebas|testes|función|função|fonction|funktion|fehler|stürzt|falla
  optimi*|prepara|prépare|organise|investiga|ayúdame|refactoriza|ursache|erstelle|überarbeite|programm|разберись|выясни|оптимизируй|составь|почему|原因|制定|整理|计划|調べて|원인|napraw|błąd|скрипт|тесты|сравни|проанализируй|исправь|баг|отлад*|функци*|脚本|调试|修复|比较|分析|测试|重构|优化|函数|スクリプト|レビュー|比較|修正|テスト|스크립트|버그|수정|분석|비교|स्क्रिप्ट|incele|düzelt|سكريبت`);

/** Changes that are one step when their object is small, and several when it is not. */
export const CHANGE = new Phrases("add|fix|write|create|make me|convert|turn|update|generate|summari[sz]e");
export const SMALL_THING =
  new Phrases(`typo|haiku|poem|joke|tweet|one liner|regex|title|name|comment|line|word|sentence|gitignore|version|colou?r|reminder|alarm|event|note|todo
  (to|on) my (calendar|list|cart)|folder|directory|branch|quick|short|small|simple`);

/** Single actions. */
export const ACTION = new Phrases(
  "read|open|show|list|print|run|install|rename|delete|remove|move|copy|restart|start|stop|commit|translate|send|set(?! up)|remind|remember|draw|git|play|turn (on|off|up|down)|check|cancel|forward|text|mute|lock|switch|push|pull|undo|revert|change|clear|kill|count|take a|look up|explain|give me",
);
export const LOOK_UP = new Phrases(
  "tell me|define|where|is|are|does|what does|what is|whats|how (do|can|much|many|long)|who|when|which",
);

/** Questions of fact. */
export const FACT_QUESTION =
  new Phrases(`what|whats|who|whos|when (is|was|did|do|does)|which|where|is|how (many|much|old|tall|far|do you (spell|say))|convert [0-9]+|opposite|synonym|capital|define|cuál|quién|cuánto*|quel*|qui|combien
  wer|was|wann|wie viel*|qual|quem|quanto|chi|кто|как(ая|ой)|сколько`);
export const FACT_WORDS = new Phrases("首都|是谁|多少|哪里|高さ|は誰|수도|capitale?|hauptstadt|столица");

/** What takes a tool, or an explanation, to answer. */
export const NEEDS_LOOKING =
  new Phrases(`my|our|this|these|running|version*|time|temperature|today*|tomorrow|tonight|now|current*|latest|weather|price|news|file|folder|disk|branch|error|log|difference|best|should|would|could|can
  hoy|mañana|tiempo|aujourdhui|demain|météo|heute|morgen|wetter|hoje|oggi|сегодня|завтра|погода|今天|明天|天气`);

/** Verbs that open a step of a task, beyond those above. */
export const STEP =
  new Phrases(`find|put|save|email|make|sort|post|book|clone|clean|test|cover|document|publish|ship|replace|extract|switch|check|verify|get|go through
  identify|introduce|paralleli.e|download|upload|search|calculate|compute|merge|push|train|work out|monitor|collect|gather|fetch|parse|store|notify`);
export const LEAD_IN = new Phrases(
  "and|then|also|first|next|finally|after that|please|(can|could|would|will) you|(id like|i want|i need)( you)? to|help me|[0-9]+",
);

/** Words that turn a greeting or thanks into a request. */
export const WISH = new Phrases(
  "(need|want|like|looking|hoping|trying) (to|you|a|help)|(can|could|would) you|please|lets|help me",
);
export const THANKS = new Phrases("thanks?|thx|cheers|gracias|merci|danke|спасибо|谢谢");
export const WITH_FEATURES = new Phrases("with|including|con|avec|mit|com|с|包括|包含|付き");
export const ARITHMETIC =
  new Phrases(`[0-9]+|what|whats|is|the|of|x|times|plus|minus|divided by|percent|sqrt|square root|squared|convert|to|in|how much|calculate
  miles|km|kg|lbs?|pounds|feet|inches|cm|met(er|re)s|celsius|fahrenheit`);
