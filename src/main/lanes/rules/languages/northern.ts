import type { Vocabulary } from "./vocabulary.js";

const german: Vocabulary = {
  locale: "de",
  filler: "bitte|und|aber|danke|(kannst|könntest|sollst) du|du (sollst|musst|kannst)|denk daran|nur|mir|dich|du",
  standing:
    "(ab|von) (jetzt|sofort|nun|heute)( an)?|in zukunft|(zu)?künftig|nächstes mal|beim nächsten mal|(immer|jedes mal) wenn du|standardmäßig|grundsätzlich",
  always: "immer(?! (noch|wieder))|stets|nie(mals)?",
  not: "nicht|keine?n?|nie(mals)?|ohne|hör auf|schluss mit|vermeide|weniger|lass|verzichte auf",
  once: "diesmal|dieses (eine )?mal|vorerst|für (jetzt|heute)|ausnahmsweise",
  work: "dies*|das|hier|folgende*|text|datei|mail",
  manner:
    "antworte(n sie)?|sprich|sprechen sie|rede|schreibe?|sei(en sie)?|fasse?|verwende(n sie)?|benutze?|nutze|halte?|ich (bevorzuge|mag|möchte)",
  orders:
    "frage?|führe?|lösche?|ändere|mache?|füge?|zeige?|gib|sage?|nenne?|prüfe?|überprüfe|erfinde|erkläre?|pushe?|committe|teste|nimm|duzt|installiere|erstelle",
  replies: "(deine |ihre )?antworten|du bist (viel )?zu",
  habits:
    "bitte (immer|stets|nie|niemals) ~ [^ ]+en$|nenne? mich [^ ]+|duze? mich|sieze? mich|hör auf ~ zu (entschuldigen|wiederholen|fragen|sagen|erfinden)|entschuldige dich nicht|wiederhole? dich nicht",
  topics: {
    length: "kurz(e|er|ere)?|knapp(e|er)?|lang(e|er|ere)?|ausführlich*|prägnant*|detaillier*",
    emoji: "emojis?|smileys?",
    lists: "aufzählung*|stichpunkte*|listen",
    tables: "tabellen",
    markdown: "markdown",
    tone: "förmlich*|formell*|locker*",
    apologies: "entschuldig*",
    repetition: "wiederhol*",
  },
};

const dutch: Vocabulary = {
  locale: "nl",
  filler: "alsjeblieft|aub|graag|en|maar|(kun|wil) je|je moet|me|mij",
  standing: "voortaan|vanaf nu|in (de toekomst|het vervolg)|volgende keer",
  always: "altijd|nooit",
  not: "niet|geen|nooit|zonder|stop met|vermijd|minder",
  once: "deze keer|voor nu|voorlopig",
  work: "dit|deze|dat|hier|tekst|bestand",
  manner: "antwoord|spreek|praat|schrijf|wees|gebruik|hou|houd|reageer",
  orders: "vraag|voer|verwijder|wijzig|maak|voeg|toon|geef|zeg|controleer|verzin|leg|vermeld",
  replies: "(je |jouw )?antwoorden|je bent te",
  habits: "noem (me|mij) [^ ]+",
  topics: {
    length: "kort(e|er|ere)?|beknopt*|lang(e|er)?|uitgebreid*",
    emoji: "emojis?",
    tables: "tabellen",
    markdown: "markdown",
  },
};

const russian: Vocabulary = {
  locale: "ru",
  filler: "пожалуйста|и|а|но|спасибо|можешь|давай|ты должен|мне|со мной|только|будь ласка",
  standing:
    "впредь|отныне|с этого момента|в (дальнейшем|будущем|следующий раз)|теперь всегда|больше не|каждый раз когда ты|по умолчанию|відтепер|надалі",
  always: "всегда|никогда|завжди|ніколи",
  not: "не( надо| нужно)?|никогда|ніколи|без|хватит|перестань(те)?|прекрати(те)?|избегай|никаких|(по)?меньше",
  once: "(на|в) этот раз|сейчас|пока|только сегодня|цього разу",
  work: "это|эт(от|у|ом|ого|и)|здесь|тут|текст|файл|письмо|це",
  // The imperfective imperative is the form for a repeated action.
  manner:
    "отвеча(й|йте|ть)|говори(те|ть)?|пиши(те)?|писать|будь(те)?|использ(уй|уйте|овать)|общайся|ставь|відповідай|використовуй|предпочитаю",
  orders: "[^ ]{2,}(ай|яй|уй)(те|ся|тесь)?|приводи|выводи|переводи|проси|коммить|пушь",
  replies: "(твои |ваши )?ответы|ты слишком|відповіді",
  habits:
    "(не )?(зови|называй) меня [^ ]+|обращайся ко мне|(хватит|перестань|прекрати) (извиняться|повторять*|спрашивать|выдумывать)|не (извиняйся|повторяйся|выдумывай)",
  topics: {
    length: "(по)?короче|кратк*|коротк*|кратче|лаконичн*|длинн*|(по)?подробн*|многослов*|воды|коротше",
    emoji: "эмодзи|смайл*|емодзі",
    lists: "списк(и|ов|ами)",
    tables: "таблиц(ы|ами)?",
    markdown: "markdown",
    tone: "(не)?формальн*|официальн*",
    apologies: "извин*",
    repetition: "повторя*",
  },
};

const polish: Vocabulary = {
  locale: "pl",
  filler: "proszę|i|ale|dzięki|czy możesz|mi|do mnie|tylko",
  standing: "od (teraz|dziś|tej pory)|w przyszłości|na przyszłość|następnym razem",
  always: "zawsze|nigdy",
  not: "nie|nigdy|bez|przestań|unikaj|żadnych|mniej",
  once: "tym razem|na razie",
  work: "to|ten|tę|tym|tutaj|tekst|plik",
  manner: "odpowiada(j|ć)|mów|pisz|bądź|używa(j|ć)|stosuj|wolę",
  orders: "[^ ]{2,}(aj|uj)|rób",
  replies: "(twoje )?odpowiedzi|jesteś zbyt",
  habits: "mów do mnie [^ ]+$|przestań (przepraszać|(się )?powtarzać|pytać|zmyślać)",
  topics: {
    length: "krót*|krócej|zwię[zź]*|dług*|szczegółow*",
    emoji: "emoji|emot*",
    tables: "tabel*",
    markdown: "markdown",
  },
};

export const northern = [german, dutch, russian, polish];
