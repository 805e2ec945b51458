"""Tells quickly, and with no data, that the words round a number cannot multiply it."""

from mmd.caching import lazy_pattern
from mmd.metadata.written.characters import folded

# How the scales of `locales.LANGUAGES` start. A test holds these to CLDR.
STEMS = frozenset(
    "b bi bil bilh bili bilj bill bin bio bln bn cr cror doze duiz e eft ezer g gran hilj "
    "hund j jt juta k kchf kcr kdkk keur kgbp kk kkr km knok ksek kusd l lac lacs lakh lcr "
    "m mchf md mdd mdkk mdkr mdp mds meur mft mgbp mi mia mie mii mil mila mile milh mili "
    "milj mill mily mio mkr mld mljr mln mlr mlrd mm mn mnkr mnok mr mrd msek musd n ngan "
    "nghi nt rb ribu t taus tchf tdkk teur tgbp thou tis tisi tiso tisu tkr tn tnok tr tri "
    "tril triệ trln trn tsd tsek tuh tuha tuks tusd tuse tusi tys tysi tỉ tỷ w δισ δισε εκ "
    "εκατ τρισ χιλ χιλι бил били к кк мил мили милл млн млрд міль т тис тися трил трлн тыс "
    "тыся тыщ хил хиля хиљ хиља א אלף אלפי טריל מילי آلاف ارب الف ترلی تریل لاکھ ملای ملیا ملیو "
    "میلی هزار ٹریل کروڑ کھرب ہزار अरब अ॰ करोड क॰ खरब ख॰ नील लाख हज़ा हजार কো কোটি লা লাখ "
    "হা হাজা ஆயிர டிரி பில் மில் พัน พันล ล้าน หมื่ แสน แสนล".split()
)
HAN = frozenset("十百千십백천万萬만亿億억兆조")

# An unknown word in `1,2 Xyz €` is likely to be a scale.
is_before_currency = lazy_pattern(
    r" ?(?![Ee]uro? |in |en |[A-Z]{2,3} )[^\W\d]{1,4}\.? ?(?:€| Ft\b| kr\b| EUR\b)"
).match
may_come_first = lazy_pattern("[Tt]hous|illion|Mio|Mrd|Tsd|[Ll]akh|[Cc]rore").search


def may_scale(word: str) -> bool:
    # Thai sets no space after a scale.
    return folded(word[:4]) in STEMS or word[:3] in ("พัน", "แสน")
