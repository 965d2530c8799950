import type { Vocabulary } from "./vocabulary.js";

const chinese: Vocabulary = {
  locale: "zh",
  adverbFirst: true,
  filler: "请你|请|請|麻烦|你|能不能|可以|记住|记得|谢谢|都|要|一定|先|再|只|给我|跟我|和我",
  standing: "以后|以後|今后|今後|从现在开始|从现在起|從現在開始|从今以后|往后|下次|每次都|每次回答|默认",
  always: "总是|總是|永远|永遠|始终|一律|务必|绝对|千万|一直",
  not: "不要|别|別|不用|不许|不准|禁止|少|停止|避免|无需",
  once: "这次|這次|这一次|暂时|本次|今天",
  work: "这|這|那|下面|以下|文章|文件|邮件|标题|它",
  manner: "回答|回复|回覆|说话|說話|说|說|讲|用|使用|保持|加|发|简短|简洁|详细",
  orders: "问|运行|删除|修改|添加|显示|给出|告诉|检查|确认|提交|推送|引用|附上|编造|解释|写|叫我|列出|注明",
  replies: "你的回答|你的回复|你的回覆|你太|你说话",
  habits:
    "叫我 (?!起|去)[^ ]+|称呼我|别再道歉|不要再道歉|不要道歉|别道歉|不要重复|别重复|别再重复|别废话|少废话|不要编造",
  topics: {
    length: "简短|簡短|简洁|簡潔|短一点|短点|太长|太長|啰嗦|废话|详细|詳細|精简",
    emoji: "表情符号|表情符號|表情|emojis?",
    lists: "列表|项目符号",
    tables: "表格",
    markdown: "markdown",
    tone: "正式|随意|客气",
    apologies: "道歉",
    repetition: "重复",
  },
};

const japanese: Vocabulary = {
  locale: "ja",
  freeOrder: true,
  filler: "ください|下さい|お願いします|もっと|もう少し|ね|よ|は|を|で|に|て|し",
  standing: "これからは|これから|今後は|今後も|今後 (?!の)[^ ]+|以後|以降は|次から|次回から|今度から|毎回",
  always: "いつも|常に|必ず|絶対に|二度と|決して",
  not: "ないで|やめて|禁止|不要|なしで|いらない|使うな",
  once: "今回|今だけ|とりあえず|今日だけ",
  work: "これを|これは|この|それを|その|以下|次の|文章|ファイル|メール",
  manner: "答えて|回答して|返事して|返答して|話して|使って|使わないで|使うな|にして|やめて|禁止|不要|なしで",
  orders: "てください|でください|て下さい|ないで|ようにして|こと$|して$|付けて$|つけて$|書いて$|てね$",
  replies: "回答が|返事が|返答が|あなたの回答|説明が",
  habits: "~ と呼んで|謝らないで|いちいち謝らないで",
  topics: {
    length: "簡潔|短く|手短|長すぎ|長い|詳しく|冗長",
    emoji: "絵文字|顔文字",
    lists: "箇条書き",
    markdown: "markdown|マークダウン",
    tone: "敬語|タメ口|丁寧|カジュアル",
    apologies: "謝らない|謝る",
    repetition: "繰り返",
  },
};

const korean: Vocabulary = {
  locale: "ko",
  freeOrder: true,
  filler: "제발|좀|더|주세요|줘|요|로|으로|는|은|를|을|게|하",
  standing: "앞으로|이제부터|지금부터|다음부터|매번",
  always: "항상|언제나|절대",
  not: "지 마|지마|그만|금지|없이|빼고",
  once: "이번만|이번에는|이번엔|일단|오늘만",
  work: "이거|이것|이걸|이 글|이 문장|이 코드|파일|메일",
  manner: "대답해|답해|답변해|말해|써 줘|쓰지 마|사용해|사용하지 마|금지",
  orders: "줘$|주세요$|지 마$|지 마세요$|하세요$",
  replies: "답변이|대답이",
  habits: "~ 라고 불러|사과하지 마",
  topics: {
    length: "짧게|간결|간단히|너무 길|자세히|자세하",
    emoji: "이모지|이모티콘",
    markdown: "마크다운",
    tone: "반말|존댓말",
  },
};

const hindi: Vocabulary = {
  locale: "hi",
  freeOrder: true,
  filler: "कृपया|और|मुझे|मुझसे|में|का|ही",
  standing: "अब से|आगे से|आज से|अगली बार|हर बार|दिया करो|किया करो",
  always: "हमेशा|कभी( भी)?",
  not: "मत|नहीं|बिना|बंद करो",
  once: "इस बार|अभी के लिए|फ़िलहाल",
  work: "यह|इस|इसे|इसका|इसको|ये",
  manner: "(जवाब|उत्तर) (दो|दें|दीजिए|देना|दिया करो)|बात (करो|करें)|बोलो|(इस्तेमाल|उपयोग|प्रयोग) (मत |न )?(करो|करें)",
  orders: "(करो|करें|करना|कीजिए|दो|दें|देना|लिखो|लिखें|बताओ|पूछो|रखो|चलाओ)$",
  replies: "(तुम्हारे|आपके) (जवाब|उत्तर)",
  habits: "",
  topics: { length: "छोट*|संक्षेप|संक्षिप्त|लंब*|विस्तार", emoji: "इमोजी" },
};

const turkish: Vocabulary = {
  locale: "tr",
  freeOrder: true,
  filler: "lütfen|ve|ama|bana|benimle|daha|sadece",
  standing: "bundan (sonra|böyle)|artık|şu andan itibaren|bir dahaki sefere",
  always: "her zaman|daima|asla|hiçbir zaman|hep",
  not: "kullanma|yapma|asla|bırak|olmadan",
  once: "bu (sefer|kez|seferlik)|şimdilik",
  work: "bu|bunu|şunu|metni|dosya*",
  manner: "(cevap|yanıt) ver(in)?|yanıtla|cevapla|konuş(un)?|kullan(ma|ın|mayın)?|yaz(ma)?$|ol$",
  orders: "(sor|yap|sil|ekle|göster|çalıştır|söyle|değiştir|et|belirt)(ma|me|ın|in)?$",
  replies: "cevapların|yanıtların",
  habits: "özür dileme(yi)?",
  topics: { length: "kısa|uzun|öz|ayrıntılı|detaylı", emoji: "emoji*", tables: "tablo", markdown: "markdown" },
};

const vietnamese: Vocabulary = {
  locale: "vi",
  filler: "hãy|vui lòng|làm ơn|bạn|nhé|và|trở đi|chỉ",
  standing: "từ (bây )?giờ|từ nay|lần sau",
  always: "luôn( luôn)?|(đừng|không) bao giờ",
  not: "đừng|không|ngừng|bớt",
  once: "lần này|tạm thời",
  work: "này|đó|sau đây",
  manner: "trả lời|nói|viết|dùng|sử dụng",
  orders: "hỏi|chạy|xóa|sửa|thêm|kiểm tra|giải thích",
  replies: "câu trả lời của bạn",
  habits: "gọi (tôi|mình) là",
  topics: { length: "ngắn( gọn)?|dài|chi tiết", emoji: "emojis?|biểu tượng cảm xúc" },
};

const arabic: Vocabulary = {
  locale: "ar",
  filler: "من فضلك|رجاء|لو سمحت|أرجوك|فقط",
  standing: "من الآن( فصاعدا)?|في المستقبل|في المرة القادمة",
  always: "دائما|دوما|أبدا",
  not: "لا|بدون|توقف عن|تجنب",
  once: "هذه المرة|حاليا",
  work: "هذا|هذه|النص|الملف",
  manner: "أجب(ني)?|رد|تحدث|تكلم|اكتب|كن|استخدم|تستخدم",
  orders: "اسأل(ني)?|تحذف|تحقق|اذكر|أضف|اشرح|تعدل",
  replies: "إجاباتك|ردودك",
  habits: "نادني|توقف عن الاعتذار|لا تعتذر",
  topics: { length: "مختصر*|باختصار|بإيجاز|قصير*|طويل*|بالتفصيل", emoji: "(ال)?إيموجي|(ال)?رموز (ال)?تعبيرية" },
};

export const asian = [chinese, japanese, korean, hindi, turkish, vietnamese, arabic];
