import type { Vocabulary } from "./vocabulary.js";

const spanish: Vocabulary = {
  locale: "es",
  filler:
    "por favor|porfa|y|pero|oye|vale|gracias|puedes|podrías|quiero que|prefiero que|recuerda|debes|me(?= [^ ]+s )|te|solo",
  standing:
    "(a partir de|desde) (ahora|hoy)|de (ahora|aquí|hoy) en adelante|en (el futuro|adelante|lo sucesivo)|la próxima vez|cada vez que [^ ]+s|por defecto",
  always: "siempre|nunca|jamás",
  not: "no( más)?|nunca|jamás|sin|nada de|deja de|para de|basta de|evita|menos",
  once: "esta vez|por ahora|por hoy|de momento|por el momento",
  work: "esto|eso|est[ae]s?|es[ae]s?|aquí|siguiente|correo|texto|archivo",
  manner:
    "resp[oó]nd(e|eme|as|er|erme)|contest(a|ame|es|ar)|habl(a|ame|es|ar|arme)|escrib(e|eme|as|ir)|s[eé](?= (más|menos|breve|conciso))|seas|ser|us(a|es|ar)|utili(za|ces|zar)|pongas|prefiero",
  orders: `pregunta(me)?|preguntes|ejecut(a|es)|borr(a|es)|elimin(a|es)|modifi(ca|ques)|ha(z|gas)|añad(e|as)|incluy(e|as)|muestra(me)?|dame|dime|cita|revisa|comprueba
    verifica|to(ca|ques)|invent(a|es)|explica(me)?|pon|avísame|tutéame|trátame|digas|subas|instal(a|es)|pide`,
  replies: "(tus |las )?respuestas|eres (demasiado|muy)",
  habits:
    "(no me llames|llámame) (?!(un|una|cuando|a|mañana|luego) )[^ ]+|tutéame|trátame de|no me (hables|trates) de|(deja|para) de (disculparte|repetir*|pedir|preguntar*|decir*|inventar*)|no te (disculpes|repitas|inventes)",
  topics: {
    length: "breves?|cort[oa]s?|concis[oa]s?|larg[oa]s?|detall*|extens[oa]s?|al grano",
    emoji: "emojis?|emoticon*",
    lists: "viñetas|listas",
    tables: "tablas",
    markdown: "markdown",
    tone: "(in)?formal(es)?",
    apologies: "disculp*",
    repetition: "repet*|repitas",
  },
};

const french: Vocabulary = {
  locale: "fr",
  filler:
    "sil (te|vous) plaît|stp|svp|et|mais|merci( de)?|(peux|pourrais) tu|(pouvez|pourriez) vous|tu (peux|dois)|je (veux|préfère) que tu|pense à|ne|me",
  standing:
    "désormais|dorénavant|à partir (de maintenant|daujourdhui)|à lavenir|la prochaine fois|chaque fois que (tu|vous)|par défaut",
  always: "toujours|jamais|systématiquement",
  not: "ne|pas|plus d(e|emojis?)|pas d*|nutilis*|jamais|sans|arrête[sz]?( de| les| avec)?|cesse de|évite[sz]?|moins",
  once: "cette fois|pour (linstant|le moment|aujourdhui)",
  work: "ce|cet|cette|ces|ceci|ça|cela|ici|suivant|texte|fichier|mail",
  manner:
    "répond(s|ez|re)|parle[zr]?|n?écri(s|vez|re)|sois|soyez|être|n?utilise[zr]?|mets|fais(?= (plus|des))|je préfère",
  orders:
    "demande[zr]?|lance[zr]?|n?exécute[zr]?|supprime[zr]?|modifie[zr]?|fai(s|tes)|n?ajoute[zr]?|inclus|montre[zr]?|donne[zr]?|dis|cite[zr]?|vérifie[zr]?|touche[zr]?|n?invente[zr]?|explique[zr]?|pousse[zr]?|préviens|indique[zr]?|n?installe[zr]?",
  replies: "(tes |vos |des )?réponses|tu es trop|vous êtes trop",
  habits:
    "(appelle|appelez) moi (?!(un|une|quand|à|demain) )[^ ]+|(tutoie|vouvoie|tutoyez|vouvoyez) moi|(arrête|arrêtez|cesse) de (texcuser|vous excuser|(te )?répéter|(me )?dire|(me )?demander)",
  topics: {
    length: "brefs?|brèves?|courte?s?|concise?s?|longs?|longues?|détaill*|bavard|verbeux",
    emoji: "d?emojis?|d?émoticônes?|smileys?",
    lists: "puces|listes",
    tables: "tableaux",
    markdown: "markdown",
    tone: "(in)?formel(le)?s?|familier",
    apologies: "t?excuser",
    repetition: "répét*",
  },
};

const portuguese: Vocabulary = {
  locale: "pt",
  filler: "por favor|e|mas|obrigad[oa]|(você )?(pode|deve)|podes|quero que( você)?|lembre se de|me|só",
  standing:
    "a partir de (agora|hoje)|de agora em diante|daqui (em diante|para a frente|pra frente)|no futuro|da próxima vez|sempre que você|por padrão",
  always: "sempre|nunca|jamais",
  not: "não|nunca|jamais|sem|nada de|chega de|par[ea] de|evit[ea]|menos",
  once: "des[ts]a vez|por (agora|enquanto|hoje)",
  work: "is[ts]o|es[ts][ea]s?|aqui|seguinte|texto|arquivo|email",
  manner: "respond(a|e|er|as)|fal(e|a|ar)|escrev(a|e|er)|seja|ser|us(e|a|ar|es)|utiliz[ea]|prefiro",
  orders:
    "pergunte|execute|rode|apague|delete|modifique|altere|faça|adicione|inclua|mostre|diga|cite|verifique|invente|explique|coloque|avise|peça|instale",
  replies: "(suas |tuas |as )?respostas|você é muito",
  habits: "(me chame|chame me|me chama) de [^ ]+|par[ea] de (se desculpar|pedir|repetir|perguntar|dizer|inventar)",
  topics: {
    length: "breves?|curt[oa]s?|concis[oa]s?|long[oa]s?|detalh*|diret[oa]",
    emoji: "emojis?",
    lists: "tópicos|listas",
    tables: "tabelas",
    markdown: "markdown",
    tone: "(in)?formal",
    apologies: "desculp*",
    repetition: "repet*",
  },
};

const italian: Vocabulary = {
  locale: "it",
  filler: "per (favore|piacere)|e|ma|grazie|puoi|potresti|devi|voglio che|ricorda(ti)? di|solo",
  standing: "dora in (poi|avanti)|da (ora|adesso|oggi) in poi|in futuro|la prossima volta|ogni volta che [^ ]+i",
  always: "sempre|mai",
  not: "non|mai|senza|niente|basta( con)?|smetti(la)? di|evita|meno",
  once: "(questa |sta)volta|per (ora|adesso|oggi)",
  work: "quest[oaie]|quell[oaie]|qui|seguente|testo|file|mail",
  manner: "rispond(i|imi|ere|ermi)|parla(mi|re)?|scriv(i|imi|ere)|sii|essere|usa(re)?|utilizza(re)?|preferisco",
  orders:
    "chiedi(mi)?|esegui(re)?|cancella(re)?|elimina(re)?|modifica(re)?|fa(i|re)|aggiung(i|ere)|includi|mostra(mi)?|dammi|dimmi|cita|controlla|verifica|inventare|spiega(mi)?|mett(i|ere)",
  replies: "(le tue )?risposte|sei troppo",
  habits:
    "chiamami (?!(un|una|quando|alle|domani) )[^ ]+|dammi del (tu|lei)|smetti(la)? di (scusarti|ripeter*|chieder*|dire)",
  topics: {
    length: "brev[ei]|cort[oaie]|concis[oaie]|lung[oa]|lungh[ie]|dettagl*|sintetic[oa]|prolisso",
    emoji: "emojis?|faccine|emoticon",
    lists: "elenchi",
    tables: "tabelle",
    markdown: "markdown",
    tone: "(in)?formale",
    apologies: "scusarti",
    repetition: "ripet*",
  },
};

const romanian: Vocabulary = {
  locale: "ro",
  filler: "te rog( să)?|și|dar|mulțumesc|poți să|vreau să|să|mi|doar",
  standing: "de acum( încolo| înainte)?|pe viitor|data viitoare",
  always: "mereu|întotdeauna|niciodată",
  not: "nu( mai)?|niciodată|fără|gata cu|evită|încetează să",
  once: "de data (asta|aceasta)|deocamdată|momentan",
  work: "asta|ăsta|acest*|aceast*|aici|textul|fișierul",
  manner: "răspun(de|zi)|vorb(ește|i|ești)|scrie?|fii?|folos(ește|i|ești)|pune|prefer",
  orders: "întreabă|rulează|rula|șterge|modific[aă]|fă|face|adaugă|arată|spune|verifică|inventa|explică",
  replies: "răspunsuri(le)?( tale)?|ești prea",
  habits: "nu (te )?mai (repeta|scuza|inventa)",
  topics: {
    length: "scurte?|concise?|lungi?|detali*",
    emoji: "emoji*|emoticoane",
    lists: "liste",
    tables: "tabele",
    markdown: "markdown",
    repetition: "repeta",
  },
};

export const romance = [spanish, french, portuguese, italian, romanian];
