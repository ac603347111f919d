/** The words around a value that tell whether a reply denies it, offers it or settles on it. */

/** `\b` knows only ASCII. */
const anyOf = (words: string) => `(?<!\\p{L})(?:${words.replaceAll(" ", "|")})(?!\\p{L})`;
const pattern = (source: string) => new RegExp(source, "iu");

export const OR = `(?:${
  anyOf("or oder ou (?<=\\s)o(?=\\s) oppure или либо або lub veya atau hoặc أو या")
}|或者?|还是|または|또는|혹은)`;
export const MAYBE = anyOf(
  "maybe perhaps possibly either (?:could|might|may)(?:.also)?.be vielleicht peut-être quizás? возможно",
);
const FILLER = "[\\s*_(\"']*(?:(?:option|it|is|even|about|the|an?) ){0,3}[\\s*_(\"']*";
export const ALTERNATIVE = pattern(`(?:${OR}|${MAYBE})${FILLER}$`);
/** In "no A or B", the denial reaches both. */
export const OR_ALONE = pattern(`^ ${OR} $`);
export const IN_A_ROW = pattern(
  `^(?! is )[\\s*_()"']*[,/&、]?\\s?(?:${anyOf("and und et y и")}|和)?${FILLER}$`,
);
export const TENTATIVE = pattern(MAYBE);
export const DENIED = pattern(
  `(?:${
    anyOf(
      "not no non never neither nor cannot (?<!more.|less.|fewer.)than unlike instead.of out.of rules?.out eliminate " +
        "nicht kein\\p{L}* pas não не",
    )
  }|n't|不是|并非|不|非)(?:[ -](?:be|an?|the|really|very|quite|entirely|option|considered|seem|look|like)){0,3}[ *_("'-]*$`,
);
export const WRONG = pattern(
  `^[.):]?[^,;.]{0,40}?(?:${
    anyOf(
      "wrong incorrect trap distractor ruled.out eliminated falsch faux incorrect[ao] неверн\\p{L}*",
    )
  }|(?:not|n't) (?:correct|right|fit|work|apply)|[✗✘❌]|错误|誤り)`,
);
export const RIGHT = pattern(
  `^[^,;]{0,60}?(?<!(?:not|n't|least) [^,;.]{0,16})(?:${
    anyOf("correct right best better fits answer richtig correct[aeo] верн\\p{L}* правильн\\p{L}*")
  }|[✓✔✅]|正确|正しい|正解)`,
);
export const PICKED = pattern(
  `${
    anyOf("go.with choose pick select say leaves réponse classif\\p{L}*.{0,24}as 选择?")
  }${FILLER}$|选择?$`,
);
export const CORRECTS = pattern(anyOf(
  "wait (?<!is.|are.|was.)actually correction oops sorry i.mean on.(?:second.thought|reflection) scratch.that " +
    "(?:my|made.an?).(?:mistake|error) warte attendez espera стоп 等等",
));
export const STATED =
  /(?:\b(?:is|be|get|mean|choose|mak(?:es|ing) it)|'s|[=:])(?: actually| really)?(?: the)?[\s*_(]*$/i;
export const CONCLUDES = pattern(
  `${
    anyOf(
      "so therefore thus hence overall altogether in.(?:total|all|the.end|conclusion|summary|short) " +
        "ultimately daher deshalb somit insgesamt donc ainsi por.lo.tanto entonces portanto quindi " +
        "итак итого значит поэтому следовательно",
    )
  }|所以|因此|综上|したがって|よって|따라서`,
);
export const ASIDE =
  /^[\s*_(#>-]*(?:note|let me know|feel free|if you|i hope|hope|this assumes|assuming|(?:to |let's |quick )?(?:double-)?(?:check|verif)|confidence|sources?\b|would you|for (?:reference|comparison))|\?[\s*]*$/i;
/** Opens the working of an answer that came first. */
export const EXPLAINS =
  /\n[ *#]*(?:here(?:'s| is) (?:how|why|the)|explanation|breakdown|step.by.step|reasoning|working)/i;
export const REASON =
  /\b(?:because|since|although|though|(?:\w{1,9} of )?which|given that|weil|porque|parce)\b/i;
export const RESULT =
  /(?:[=≈→]|\b(?:is|are|be|was|of|to|makes?|gets?|gives?))[\s*_€£~]*(?:about )?$/i;
export const CIRCUMSTANCE = pattern(
  `${
    anyOf(
      "in for over after with by at on from across among of(?=.the|.his|.her) für en pour por em за",
    )
  } (?:(?:the|all|his|her|their) (?:original |initial )?)?[*€£]*$`,
);
export const ENGLISH_WORDS =
  /\b(?:the|is|was|of|and|are|it|answer|how|what|who|which|where|when)\b/i;
