/**
 * People ask for an outcome ("ping me at six") and tools describe a mechanism ("schedule a job"). Each entry joins the
 * everyday cues for one kind of request to the words that any tool for it is likely to use. A cue of several words is
 * joined by `+`. Cues in other languages stand in for what an English model misses.
 */
export interface Intent {
  means: string;
  cues: string;
  pattern?: RegExp;
}

const ADDRESS = /\bhttps?:\/\/|\bwww\.\w|\blocalhost\b|(?<![@\w.-])[\w-]{2,63}\.(?:com|org|net|io|dev|edu|gov)\b/i;

const FILE =
  /\w\.(?:txt|md|log|json|ya?ml|toml|ini|cfg|csv|xml|html?|css|[jt]sx?|py|rb|go|rs|java|c|cpp|h|sh|sql)\b(?![/.]\w)/i;

export const INTENTS: readonly Intent[] = [
  {
    means: "web search",
    cues: `google bing online internet news headlines latest weather forecast price cost cheap cheapest stock score won
      reviews research papers sources look+up searching+up find+out find+information find+me near nearby opening+hours release+date trending nowadays
      these+days right+now this+year people+saying who+is trading+at exchange+rate
      noticias busca clima tiempo+hace actualités météo cherche nachrichten wetter suche notícias pesquise notizie meteo
      новости погода найди поищи 搜索 新闻 天气 検索 ニュース 天気 검색 뉴스 날씨 tin+tức thời+tiết खबर मौसम أخبار الطقس ابحث`,
  },
  { means: "weather", cues: "clima météo meteo wetter погода 天气 天気 날씨 thời+tiết मौसम الطقس cuaca" },
  { means: "extract fetch web page url content", cues: "url link article webpage", pattern: ADDRESS },
  {
    means: "browser navigate click type",
    cues: `browser website site webpage homepage portal log+in login sign+in sign+up sign+me fill+out fill+in checkout
      navegador navigateur webseite браузер сайт 浏览器 网站 ブラウザ 브라우저`,
    pattern: ADDRESS,
  },
  {
    means: "generate image",
    cues: `draw paint sketch illustrate illustration artwork logo poster wallpaper portrait watercolor cartoon avatar
      meme sticker render picture+of photo+of image+of
      dibuja imagen dessine zeichne bild desenhe imagem disegna immagine нарисуй картинку 画 描い 그려 그림 vẽ चित्र तस्वीर ارسم`,
  },
  {
    means: "vision analyze image",
    cues: "photo picture screenshot ocr foto фото 照片 图片 写真 사진",
    pattern: /\.(?:png|jpe?g|gif|webp|heic|bmp|tiff?)\b/i,
  },
  {
    means: "speech audio",
    cues: `aloud out+loud voice speak spoken narrate pronounce hear listen mp3 voiceover
      voz voix vorlesen озвучь голосом 朗读 语音 読み上げ 음성`,
  },
  {
    means: "schedule cron job reminder",
    cues: `remind schedule recurring daily nightly weekly monthly hourly periodically ping+me wake+me notify+me alert+me
      nudge let+me+forget
      recuérdame recordatorio rappelle-moi rappel erinnere lembre-me ricordami напомни 提醒 每天 毎日 リマインド 매일 알림 nhắc ذكرني`,
    pattern:
      /\b(?:every|each) (?:\w+ )?(?:\w*day|morning|evening|night|week|month|hour|minute)s?\b|\bin (?:\d+|an?) (?:min|hour)/i,
  },
  {
    means: "memory save remember",
    cues: `remember memorize forget keep+in+mind in+mind from+now+on for+later for+the+future note+that i+prefer about+me
      recuerda souviens retiens merke lembre ricorda запомни забудь 记住 覚え 기억 ghi+nhớ याद تذكر`,
  },
  {
    means: "search past session conversation history",
    cues: `we+discussed we+talked we+decide we+agreed we+said did+we last+time a+while+ago the+other+day leave+off left+off
      you+said you+told you+gave you+recommended you+suggested you+mentioned i+asked i+told+you chats`,
  },
  {
    means: "terminal shell command execute",
    cues: `git commit rebase branch repo docker ssh install uninstall compile build tests npm pip sudo bash shell cli restart
      deploy disk port uptime zip unzip`,
  },
  { means: "read file", cues: "readme makefile dockerfile proofread", pattern: FILE },
  {
    means: "write file",
    cues: "save+it save+to save+as saved+at saved+to saved+in write+it write+to export+to file+called",
    pattern: new RegExp(`\\b(?:save|write|create|put|store|output|export)[^\\n]{0,80}?(?:${FILE.source})`, "i"),
  },
  { means: "edit patch replace file", cues: "fix refactor rename typo bug crashes rewrite+the+function" },
  { means: "search find file content", cues: "codebase defined grep usages which+files where+do+we locate" },
  { means: "todo task list", cues: "checklist to+do+list steps track+progress as+done tick+off" },
  { means: "delegate subagent", cues: "in+parallel workers agents hand+off hand+this helper split+the+work" },
  { means: "execute run python code script", cues: "python snippet simulate" },
  { means: "calculate math", cues: "compute calculation total sum average percentage" },
  { means: "background process", cues: "kill still+running finished+yet" },
];

/** Words that accept an offer or ask for more, and so say nothing by themselves. */
export const ASSENT = `yes yeah yep yup sure ok okay alright fine go ahead proceed continue confirm sounds good great perfect
  another again more one same first second last option let lets si sí oui ja sim да давай 好的 是的 可以 行 はい 네 हाँ نعم`;

/** A message made only of these asks for nothing. */
export const PLEASANTRIES = `hi hello hey hiya yo morning afternoon evening night thanks thank thx ty cheers much lot bye
  goodbye later see lol haha ping no nope never mind all now nice cool awesome wow hmm interesting sorry welcome got+it makes+sense
  good+job well+done meet+you a+great+day a+great+weekend a+good+day no+worries no+problem how+are+you love+you hola gracias bonjour salut merci beaucoup
  hallo danke olá obrigado ciao grazie привет спасибо 你好 谢谢 こんにちは ありがとう 안녕하세요 감사합니다 नमस्ते धन्यवाद مرحبا شكرا`;

/** Words that any request may hold. A small catalogue makes them look rare. */
export const WEAK_WORDS = `tell give make show want need like know help use using get got put take let see look try keep say
  thing something anything everything everyone someone way good best new old right really kindly able possible sure
  one two three few many much more most other every all only even still now here up out off over down back after before
  again then next last first not no yes go going come well provide ensure based given following name time work`;

/** Cues for what a model answers by itself. */
export const CONVERSATION = `explain why joke poem haiku story essay riddle rhyme translate rephrase paraphrase rewrite
  opinion advice tips ideas brainstorm suggestions pros+and+cons difference+between meaning mean define definition
  capital+of who+wrote who+was who+invented who+are+you tell+me+about how+do+i how+can how+to how+does how+would should+i
  do+you+think what+would what+if sentence paragraph grammar synonym example+of fun+fact i+feel feeling`;
