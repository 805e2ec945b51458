import pytest

from tests.metadata.samples import read, rows

ORDINARY = """
284 points => 284
Price: £5 => 5
In stock (22 available) => 22
Reviews (22) => 22
(4.5) => 4.5
1,234 views => 1234
1,234件 => 1234
$1,299 => 1299
[de] $1,299 => 1299
[en] 12,345 => 12345
from $5.99 => 5.99
1,000+ sold => 1000
Rating: 4.7/five => 4.7
#12 => 12
3rd => 3
20% off => 20
Price - $5 => 5
COVID-19 => 19
Only 3 left in stock - order soon. => 3
Rs. 500/- => 500
रु.500 => 500
¥1,000- => 1000
CHF 25.– => 25
1.299,- => 1299
[de] 49,- € => 49
5€99 => 5.99
1080p => 1080
45 m² => 45
$12.50/month => 12.5
$5 T-shirt => 5
▲ 284 => 284
[ru] 284 отзыва => 284
[ja] 284件のレビュー => 284
5 stars (top rated) => 5
Rs. 1,299 => 1299
1,200 sq ft => 1200
85 m2 => 85
1 299€99 => 1299.99
Price 1 299 kr => 1299
4.5 out of 5 stars => 4.5
Rating: 8.7/10 => 8.7
4 of 5 stars => 4
4,5 von 5 => 4.5
92/100 => 92
"""
SIGNS = """
33.9° S => ?
down 3.5% => ?
less than 5 => ?
[de] 5 Grad unter Null => ?
[ru] 50 коп. => ?
[ru] 5 копий => 5
$4xx => ?
0xFF => ?
2XL => 2
-€ 5,00 => -5
-R$ 5,00 => -5
-US$5.00 => -5
-CHF 5.00 => -5
CHF-5.00 => -5
€ -5,00 => -5
$-5 => -5
-kr. 5,00 => -5
-Rp5.000 => -5000
−5,00 zł => -5
-RM 5.00 => -5
1,234.56- => -1234.56
€ 5,00- => -5
Balance: -$5 => -5
Change: - 5.2% => -5.2
minus 5 => -5
-20% => -20
(-3) => -3
[he] ‏‎-5.00 ‏₪ => -5
－５ => -5
минус 5 => -5
マイナス5 => -5
au moins 5 => 5
moins 5 => ?
5 degrees below zero => ?
[en] (1,234) => ?
5 cents => ?
($45.00) => ?
$(45) => ?
(45.00) => ?
(45,00 €) => ?
(3.25%) => ?
45.00 DR => ?
100- => ?
– 5 comments => ?
▼ 1.2% => ?
[ja] ▲500 => ?
<0.01 => ?
≥ 18 => ?
±5 => ?
99¢ => ?
50p => ?
10⁶ => ?
1,234¹ => ?
TOP-10 => ?
[de] –,99 € => ?
[de] -,99 € => ?
-.5 => -0.5
[tr] -%20 => -20
"""
SCALES = """
£1.2m => 1200000
$5B => 5000000000
$1.5 trillion => 1500000000000
$2.5T => 2500000000000
€3bn => 3000000000
$5MM => 5000000
12 K followers => 12000
1.2m followers => 1200000
15 k€ => 15000
250 T€ => 250000
5 MSEK => 5000000
450 tkr => 450000
1,2 M de vues => 1200000
3,4 mil => 3400
1,5 milhões => 1500000
12 mil seguidores => 12000
[pt-BR] R$ 2,5 bi => 2500000000
[pt-BR] 3,4 mi de visualizações => 3400000
[es] 2 mil millones => 2000000000
[es] 2 billones => 2000000000000
[de] 2 Billionen => 2000000000000
[fr] 2 billions => 2000000000000
[fr] 1,5 Md€ => 1500000000
[cs] 2,5 mil. Kč => 2500000
[tr] 12 B görüntüleme => 12000
[id] Rp 1,2 M => 1200000000
[id] 10rb+ terjual => 10000
[vi] 1,5 triệu => 1500000
[vi] 2,5tr => 2500000
[ro] 20 de mii => 20000
1,2 tys. wyświetleń => 1200
2,5 млн руб. => 2500000
12К => 12000
₹1.2 Cr => 12000000
₹5L => 500000
₹2 lakh crore => 2000000000000
2.5 लाख => 250000
٣ ملايين => 3000000
۲ میلیون تومان => 2000000
1.5 ล้านบาท => 1500000
3千万 => 30000000
1億2000万円 => 120000000
1万2000円 => 12000
1,200万 => 12000000
2万亿 => 2000000000000
1억 2천만 원 => 120000000
조회수 1.2만회 => 12000
[az] 5 min => 5000
2 hundred => 200
5 m => 5
3 kg => 3
5 min => 5
5 mi away => 5
12 miles => 12
120 mm fans => 120
5 m copper cable => 5
Height: 1.85m => 1.85
[de] 1,85m => 1.85
[en] 5 t => 5
5.2 mi => 5.2
[en] 1.5L => 1.5
1.5L engine => 1.5
8.6L => ?
380 M in total => ?
[en] Rp 380 M => ?
1.2 M views => 1200000
85 mi => ?
5 t => ?
87L => ?
2 billions => ?
6 bln. in total => ?
8 bln => ?
$8 bln => 8000000000
[pl] 8 bln => 8000000000000
6 nghìn tỷ => ?
[nl] € 350.000 k.k. => 350000
$350,000 b/c => ?
£4.99 m => ?
3억 5,000 => ?
$1,250.5 M => 1250500000
$15 T shirt => ?
$20 B/W => ?
24k gold => ?
3 Mill Road => ?
[ru] 3 кк => ?
[es] 3 millones y medio => ?
[fr] 2 milliards et demi => ?
[ru] 2 с половиной млн => ?
5 L => 5
512 B => 512
5 Mbps => 5
3千克 => 3
5 พันธุ์ => 5
[fr] 1,2 Mds € => 1200000000
[sv] 3,2 mnkr => 3200000
[hi] 5 हजार => 5000
a $5-million deal => 5000000
[de] 6 Bio-Eier => 6
10K sold => 10000
[hu] 120e Ft => ?
[zh] 1.2w => ?
$5 bil => ?
5 grand => ?
18K gold => ?
5m => ?
300 K => ?
2700K => ?
5B => ?
$5 mil => ?
[sv] 5 mil => ?
2,5 mil. => ?
500 Cr => ?
12 B görüntüleme => ?
[id] 1.2M => ?
[el] 5 εκ. => ?
5 т.р. => ?
2 dozen => ?
3 миллионами => ?
1万5 => ?
5조각 => ?
Mio. EUR 5 => ?
[sw] elfu 5 => ?
"""
DIGITS = """
١٢٣٫٤٥ => 123.45
۱۲٬۵۰۰ تومان => 12500
१,२३,४५६ => 123456
১২৩ => 123
๑๒๓ บาท => 123
１，２３４円 => 1234
12,34,56,789.50 => 123456789.5
1’234.50 => 1234.5
Rp 15.000 => 15000
150.000 ₫ => 150000
USD 1,299 => 1299
CLP 12.990 => 12990
[de] 1.299 € => 1299
[de] 2,750 € => 2.75
[fr] 2,750 kg => 2.75
[en] 4.744 => 4.744
[es-MX] 1,299 => 1299
[de-CH] 1.299 => 1.299
[de] 2,531 Follower => ?
2,750 € => ?
2,750 => ?
Price: 16,325 => ?
価格：95,797 => ?
[de] 52.520° N => ?
1.299 € => ?
[en] 1.299 € => ?
[en] $12.000 => ?
[fa] ۱۲٫۰۰۰ ریال => ?
"""
SEVERAL = """
[es] 2 mil quinientos => ?
[es] 3 millones y medio => ?
[fr] 2 millions cinq cent mille => ?
[de] 2 Millionen fünfhunderttausend => ?
[de] 3 einhalb Millionen => ?
[de] 3 Dutzend => ?
[hi] 2 लाख पचास हज़ार => ?
[fa] ۲ میلیون و پانصد هزار => ?
[el] 2,5 εκατ. => ?
[hi] साढ़े 3 लाख => ?
[ko] 3만 오천원 => ?
[ja] 二万5000円 => ?
3万五 => ?
3 hundred and fifty => ?
5 dollars and fifty cents => ?
6 feet two => ?
five to 10 => ?
2 quadrillion => ?
Xbox One $299 => 299
5 one-way tickets => 5
$15 a dozen => 15
$2 million in first quarter => 2000000
4.5M media views => 4500000
[es] Valoración media de 4,5 => 4.5
[es] 20 por ciento => 20
[zh] 99元一件 => 99
$10 - $20 => ?
10–20 € => ?
1〜3万円 => ?
4/5 => ?
Page 2 of 10 => ?
$2.50/100 => ?
6.5/100 km => ?
Rating: 12/10 => ?
4.5/5 (120 reviews) => ?
CO2 120 g => ?
Phone 15 128GB => ?
3 for $10 => ?
24 99 => ?
1/2 => ?
2 and a half => ?
3个半 => ?
1920×1080 => ?
2 million 500 thousand => ?
"""


@pytest.mark.parametrize(
    ("language", "text", "expected"), rows(ORDINARY + SIGNS + SCALES + DIGITS + SEVERAL)
)
def test_a_number_is_right_or_in_doubt(language, text, expected):
    assert read(text, "type: Float", language) == (expected if expected == "?" else float(expected))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    rows("""
        1,234 => 1234
        (1,234) => 1234
        -7 => -7
        99¢ => 99
        1.234 Bewertungen => 1234
        [de] 1.234 => 1234
        1.2k => 1200
        3.142 => ?
        [de] 2,750 kg => ?
        1.2345k => ?
    """),
)
def test_whole_numbers(language, text, expected):
    assert str(read(text, "type: Integer", language)) == expected


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("1 hour and 30 minutes", 5400),
        ("Prep: 20 mins", 1200),
        ("about an hour", 3600),
        ("1½ hours", 5400),
        ("1 1/2 hours", 5400),
        ("1h30", 5400),
        ("1,5 Stunden", 5400),
        ("1 Std. 30 Min.", 5400),
        ("eine Stunde 5 min", 3900),
        ("2 heures et 5 minutes", 7500),
        ("1 час 20 минут", 4800),
        ("1時間30分", 5400),
        ("1시간 30분", 5400),
        ("2 weeks", 1209600),
        *((text, "?") for text in ("20-30 min", "half an hour", "1 hora y media", "2 months")),
        *(
            (text, "?")
            for text in ("10 min + 20 min", "5 min 2 hours", "<5 min", "1 hour or two days")
        ),
    ],
)
def test_durations_in_words(text, seconds):
    assert read(text, "type: Integer, format: duration") == seconds
