import type { Vocabulary } from "./vocabulary.js";

const REPLIES = "(answers|replies|responses|messages|explanations|outputs|summaries)";
const REPLY = "(answer|reply|response|message|explanation)";
// What an assistant does out of habit, unlike "stop running the server".
const HABIT = `(apologi.ing|saying|asking(?! the )|telling|repeating|restating|explaining|over ?explaining|summari.ing|hedging
  guessing|assuming|making (things|stuff|shit) up|inventing|hallucinating|lying|being(?! able)|calling me|(ending|starting) (every|each|your|with|messages|replies|answers)
  suggesting|offering|reminding me|lecturing|patroni.ing|flattering|praising|agreeing|complimenting|thanking|rambling|yapping
  talking|narrating|padding|sugar ?coating|moralizing|preaching|second guessing|mentioning|recommending|giving me|announcing)`;

// A verb by its ending, or by the object after it. Past forms and words of other kinds are left out.
const UNLISTED_VERB = `[a-z]{3,}(i[sz]e|ify)|(?!(seen|been|had|got|heard|thought|knew|known|saw|met|did|done|made|felt|found|took|went|gone|said|told|lost|won|understood
  for|in|on|at|to|with|from|by|of|about|after|before|like|such|quite|just|not|and|but|if|when|that|what|am|are|were|me|you|we|they|all|half|once|again|mind|let) )[a-z]+(?<!ed|ing|[^s]s|[^p]ly)(?= (the|an?|my|your|our|me|them|all|any|every) )`;

/** Choosing one in a list rules out the others. */
export const CHOICES = [
  "npm|pnpm|yarn|bun",
  "pip|uv|poetry|conda|pipenv",
  "tabs?|spaces",
  "metric|imperial",
  "celsius|fahrenheit",
  "british|american",
  "(12|24) ?(hour|h)",
  "(single|double) quotes",
  "bash|zsh|fish|powershell",
  "jest|vitest|mocha",
  "pytest|unittest",
  "docker|podman",
  "merge|rebase",
  "camel ?case|snake ?case|snake_case|kebab case",
];

export const english: Vocabulary = {
  locale: "en",
  adverbFirst: true,
  filler: `please|pls|plz|kindly|just|and|but|also|so|oh|ok|okay|hey|hi|well|btw|by the way|ugh|actually|seriously|really|again
    thanks|thank you|one more thing|hermes|dude|man|yeah|yes|(can|could|would|will) (you|u)|try (to|and)|(be|make) sure( to| that)?( you)?
    remember( to| that)?|(id|i would|i) (like|want|need|expect|prefer) (you to|that you)|(id|i would) (rather|prefer) you
    (id|i would) (appreciate|prefer|like|love) it if you( could)?|you (should|must|need to|have to|are to|can|may)|feel free to|lets
    (like |as )?i (already |just )?(said|told you( to)?|asked you to)|can we|(it would|itd) be (great|nice|better|good|helpful) if you( could)?|do(?= always)|you(?= (shouldnt|mustnt))`,
  standing: `from (now|here|today|this point|this moment)( on out| on| onwards?| forward)|(going|moving) forward(?! with)|henceforth|hereafter
    in (the )?future|for (the )?future( reference)?|(in|for) (all )?(your )?future [^ ]+|(?<!the )next time(?! (we|i) (meet|see))|from now|starting (now|today)
    as a (general )?rule( of thumb)?|by default|in general|at all times|ever again|any ?more|permanently|make (it|that|this) a (habit|rule)( to| of)?
    (new|standing|general|house|ground) rules?|(whenever|every time|each time|any ?time) you(?! (get|have|can|like|are ready|want))|when(ever)? i (ask|say|send|paste|give|write|request|share)
    (in|of|to|after|with|for|end|ending|start|starting) (every|each|all( of)?( your)?) (${REPLY}|${REPLIES})|all the time|for the rest of (our|the|this) [^ ]+|when you [^ ]+ (an?|any|something|anything)(?! (chance|moment|minute|sec|second) )|in (everything|anything|all) you|more often|until i say otherwise|(after|before) (every|each) (change|edit|commit|task|step|push)
    when (you )?(writ(e|ing)|answer(ing)?|reply(ing)?|respond(ing)?|explain(ing)?)(?! (the|this|that|it|to) )|unless i (explicitly |specifically )?(ask|tell|say|request)`,
  always:
    "always|never( ever)?|(dont|do not|shouldnt|should not|must not|mustnt) ever|default to(?= )|under no circumstances",
  not: `dont|do not|didnt|never|no more|no longer|no need( to| for)?|no|not|stop(ped)?( with| w)?( the)?|quit( it with)?|avoid|without|enough( with| of)?|less|fewer
    cut( out| down on| back on)?|drop|skip|lose|ditch|kill|get rid of|omit|leave out|lay off|(tone|dial) (down|back)|(ease up|go easy|cool it) (on|with)|shouldnt|mustnt
    you (dont|do not) (need|have) to|(way |far )?too (many|much)|refrain from|spare me|i (hate|dislike|dont like|do not like|cant stand)
    i (dont|do not|never) (want|need)( to see)?`,
  once: `(this|that) (time|once|case|round)|(for|just|only) (this|that) one|just (once|now)|for (now|today|tonight|the moment|the time being|a (sec|second|moment|minute|bit|while))
    right now|yet$|(in|for|on|during) (this|the next) (${REPLY}|task|question|change|chat|conversation|session|request|part|step)|only today`,
  work: `this|these|those|here|he|she|they|his|her|their|(?<!(keep|quit) )it|that(?! you)|them|the following|below|above|(the|my|our|his|her|their) ([^ ]+ )?(title|summary|essay|email|file|page|text|list
    table|post|report|function|code|doc|docs|readme|draft|letter|story|paragraph|sentence|heading|header|output|results?|data|name|description|intro)
    to (him|her|them)|about|on how`,
  manner: `be|being|stay|sound|answer(ing)?|reply(ing)?|respond(ing)?|speak(ing)?|talk(ing)?|chat|write|writing|use|using|used|keep( it| things)?|stick (to|with)
    (switch|go|change) (back )?to|get(?= (straight )?to the point)|go into|give me (more|less|shorter|longer)|explain (more|less|things)|elaborate|give( me)?|explain|continue|limit|format|kept|add(ing)?|put(ting)?
    includ(e|ed|ing)|send(ing)?|i (prefer|like|want|need)|(id|i would) (prefer|like)|my preference is|only|more|prefer`,
  orders: `ask|assume|run|check|double check|verify|validate|test|lint|format|indent|commit|push|force( push)?|pull|merge|rebase|squash|amend|branch|deploy
    install|upgrade|update|delete|remove|overwrite|edit|modify|change|touch|create|make|build|generate|show|display|print|list|give|provide|return|cite|quote|link
    mention|say|tell|explain|describe|summari.e|start|begin|end|finish|open|close|sign|greet|call|address|refer|treat|follow|apply|include|exclude|log|save|store
    back ?up|confirm|wait|warn|notify|let me know|remind|suggest|recommend|offer|propose|choose|pick|favou?r|default|convert|translate|search|look|read|think|plan
    guess|invent|lie|pretend|reveal|share|expose|leak|hard ?code|mock|disable|enable|ignore|bypass|execute|restart|kill|rename|move|copy|wrap|prefix|name|label|tag
    spell|capitali.e|round|sort|order|group|number|bold|highlight|mark|flag|note|document|comment|annotate|pin|set|pass|handle|catch|prefer|consult|review|proofread
    correct|fix|point out|state|report|post|email|message|text|contact|book|buy|pay|schedule|cc|attach|truncate|abbreviate|swear|apologi.e|repeat|output|present
    lead|break|split|work|do|get|go|take|try|leave|limit|respect|trust|rely|act|activate|import|rewrite|refactor|reformat|clean|double|turn|fetch|browse|draft|${UNLISTED_VERB}`,
  replies: `your ([^ ]+ )?(${REPLIES}|tone|style|writing)|(?<!(the|survey|api|http|server) )(answers|replies|responses)|explanations|(you are|youre|ur|you re|you sound) (being )?(way |far |a bit |much |a little )?(too|so|overly)
    you (talk|write|explain|say|use|apologi.e) (way |far )?too|when you (answer|reply|respond|talk|speak|write)|(to|with) me$`,
  habits: `(dont |do not |stop )?(call(ing)?|address|refer to) me (?!(a|an|back|when|at|on|in|if|later|tomorrow|after|before|once|now|tonight|today|crazy|old|asap)( |$))[^ ]+
    (stop(ped)?|quit|avoid|no more|no(?= (yapping|rambling|hedging))|enough) (always )?${HABIT}|you (keep|always|constantly|keep on) ${HABIT}|you (keep|always|constantly) (repeat|apologi.e|forget|forgetting|make things up)
    (dont|do not|i (really )?dont (need|want)) ~ ~ (every|each) time$|(dont|do not) [^ ]+ (?!(it|that|this|me) )~ again$|(youre|you are) (not|never) allowed to
    your (${REPLIES}|tone|style|writing) (is|are) (way |far |a bit |a little |much )?too|no more _+
    stop [^ ]+ing ~ ~ (everything|everywhere|(every|each) ${REPLY})$|you repeat yourself|i (hate|dislike|dont like|do not like|cant stand|prefer|like|love) (it )?when you|its annoying (when|that) you
    (dont|do not|no need to|you dont (need|have) to) (apologi.e|sugar ?coat|hedge|lecture|patroni.e|flatter|repeat (yourself|my question|what i)|make (things|stuff) up|make up (?!your)[^ ]+|guess$|over ?explain|ramble)
    (dont|do not) (ask (me )?(for )?(permission|confirmation|follow up)|explain (basic|obvious|the obvious|everything|things))
    if (you are|youre) (not sure|unsure|uncertain|in doubt)|if you (dont|do not) know|when (in doubt|unsure)|only answer what|talk to me (like|as)|treat me (like|as)
    i (generally |usually |always )?prefer (metric|imperial|celsius|fahrenheit|tabs|spaces|british|american|24 hour|12 hour)|prefer ~ over
    (ask|check with me|confirm with me)( me)?( first)? before (?!(you [^ ]+ |[^ ]+ing )(it|this|that) )[^ ]+|shorten your
    use (${CHOICES.join("|")}) (not|instead of|rather than)|stop using [^ ]+$|we (always|never|only) use|you keep (using|adding|putting|ignoring|getting ~ wrong)`,
  topics: {
    length: `short(er)?|brief(er|ly)?|concise(ly)?|succinct|terse|(?<!use )verbose|wordy|chatty|long(er)?( winded)?|lengthy|detailed|(?<=(less|much|many|into|in more|into more) )details?|thorough|fluff|filler|waffle
      to the point|(under|below|within|max|to) ([0-9]+|one|two|three|a few|a couple of) (words|sentences?|lines|paragraphs?)|walls? of text|brevity|(?<=(fewer|less) )words|verbosity|(talk|write) (way )?too much|explain more`,
    emoji: "emojis?|emoticons?|smileys?( faces)?|smilies",
    lists: "bullets?( points?| lists?)?|(bulleted |numbered )?lists",
    tables: "tables",
    markdown: "markdown|prose|plain ?text|formatting",
    tone: "(in)?formal(ly)?|casual(ly)?|professional|friendl(y|ier)|stiff|robotic|corporate",
    apologies: "apolog*|(?<=(say|saying) )sorry",
    repetition: "repeat*|repetiti*",
    other: `direct|blunt|honest|polite|rude|sarcas*|jokes|humou?r|enthusias*|cheer*|preambles?|disclaimers?|caveats|warnings|pleasantries|small talk|jargon|slang
      swear*|profanity|flattery|compliments|buzzwords|(em|en) ?dash(es)?|exclamation (marks|points)|hashtags|headings|headers|bold|italics|all caps|lower ?case|latex
      follow up questions|unsolicited|summaries|intros|recaps|(simple|simpler|plain) (words|language|terms|english)|semicolons|oxford commas?|(british|american|uk|us) spelling|metric|imperial|celsius|fahrenheit`,
  },
};
