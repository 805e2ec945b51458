"""The words that walls use. They only back up structure, or tell one kind of wall from another."""

import re
from collections.abc import Callable
from typing import TypeAlias

from mmd.caching import cached_property

Test: TypeAlias = Callable[[str], re.Match[str] | None]


class Phrases:
    """Alternatives, parted by commas, each a regular expression. Compiled when first used."""

    def __init__(self, source: str) -> None:
        self._source = "|".join(map(str.strip, source.split(",")))

    def __or__(self, other: "Phrases") -> "Phrases":
        return Phrases(f"{self._source},{other._source}")

    @cached_property
    def is_in(self) -> Test:
        return re.compile(self._source).search

    @cached_property
    def is_word_of(self) -> Test:
        return re.compile(rf"(?<![^\W\d_])(?:{self._source})(?![^\W\d_])").search

    @cached_property
    def is_all_of(self) -> Test:
        return re.compile(self._source).fullmatch


# All are matched against lower-case text.
SIGN_IN = Phrases(
    """(?:service|user|member)?(?:log|sign)[ _-]?(?:in|on)(?:page|form|required)?, sso, saml2?,
    o?auth2?, authwall, authenticat\\w+, authori[sz]e, sessions? new, anmeld\\w+, einloggen,
    connexion, (?:se.)?connecter, identification, iniciar.sesi[oó]n, inicio.de.sesi[oó]n, acceso,
    acceder, ingres(?:o|ar), entrar, acce(?:di|sso), inloggen, aanmelden, logg?a?.inn?, log.ind,
    kirjaudu, zaloguj, logowanie, p[rř]ihl[aá][sš]\\w+, bel[eé]p[eé]s, bejelentkez[eé]s, giri[sş],
    autentificare, prijava, masuk, [dđ][aă]ng.nh[aậ]p, vhod, вход, войти, вхід, увійти,
    авториза\\w+, σύνδεση, ログイン, サインイン, 로그인, 登录, 登入, 登錄, تسجيل.الدخول, ورود,
    התחברות, เข้าสู่ระบบ, लॉग.?इन"""
)
# Other pages that exist to take a password.
ACCOUNT = Phrases(
    """sign[ _-]?(?:up|out), log[ _-]?out, regist(?:er|ration|rieren|ro), join, inscription,
    \\w*passwor[dt]\\w*"""
)
SESSION_OVER_TITLE = Phrases(
    """(?:your )?session (?:has )?(?:expired|timed out|ended), members only, sitzung abgelaufen,
    session expirée, sesi[oó]n (?:caducada|expirada), sessione scaduta, sessão expirada"""
)
CONSENT_PATH = Phrases(
    """\\w*consent\\w*, cookie.?(?:wall|check|gate|notice), gdpr, guce, privacy.?(?:gate|wall),
    age.?(?:gate|check|verif\\w+), zustimmung, einwilligung, toestemming"""
)
COOKIES = Phrases(
    """cookie, consent, einwillig, toestemming, samtyck, samtykke, eväste, ciastecz, çerez, süti,
    kakor, kapsl, küpsis, slapuk, sīkdat, piškot, kolačić, куки, クッキー, 쿠키, คุกกี้, कुकी,
    עוגיות, تعريف الارتباط"""
)
CHALLENGE_PATH = Phrases(
    """\\w*captcha\\w*, challenge, blocked, bot.?(?:check|detect\\w*), sorry"""
)
BOT_CHECK_TITLE = Phrases(
    """just a moment, one moment.? please, attention required, access denied,
    access to this page has been denied, pardon our interruption, (?:ro)?bot (?:check|or human),
    are you (?:a )?(?:human|robot), (?:human|bot|browser) verification, client challenge,
    (?:please )?verify(?:ing)? (?:that )?you are (?:a )?human, checking your browser,
    .*detected unusual (?:traffic|activity).*,
    you have been blocked, request (?:rejected|blocked), too many requests, rate limit exceeded,
    zugriff verweigert, accès refusé, acceso denegado, accesso negato, acesso negado,
    доступ (?:запрещ[её]н|ограничен), вы не робот, 安全验证, 人机验证, 访问被拒绝"""
)
NOT_FOUND_PATH = Phrases(
    """(?:/..|/errors?|/pages)?/(?:(?:error.?)?404|(?:404.?)?(?:page.?)?not.?found)(?:/|\\.\\w+)?"""
)
NOT_FOUND_TITLE = Phrases(
    """(?:the |this )?(?:requested )?(?:(?:page|file|product|article|item) (?:was |is )?)?not found,
    (?:the|this|that)? ?page (?:you.+ )?(?:(?:can ?n?|could ?n)[o']?t be found|does ?n[o']?t exist),
    (?:the|this|that)? ?page (?:is )?(?:no longer exists|(?:un|not |isn't |no longer )available),
    we (?:can ?n?|could ?n)[o']?t find (?:that|this|the) page.*, nothing found for .+, no such page,
    (?:die |diese )?(?:seite )?(?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?,
    (?:cette |la )?page (?:est )?(?:introuvable|non trouvée|inexistante|n'existe (?:pas|plus)),
    p[aá]gina (?:no|não) (?:encontrada|existe), no se (?:ha encontrado|encontró) la página,
    pagina (?:non trovata|niet gevonden|nu a fost găsită|negăsită), sidan (?:kunde inte hittas),
    sidan (?:hittades|finns) inte, siden (?:blev|ble) ikke fun[dn]et, fant ikke siden,
    sivua ei löy(?:dy|tynyt), nie znaleziono strony, strona nie (?:istnieje|została znaleziona),
    stránka (?:nenalezena|nebyla nalezena|sa nenašla), az oldal nem található, sayfa bulunamadı,
    halaman tidak ditemukan, không tìm thấy trang, страница не (?:найдена|существует),
    сторінк[ау] не знайден[оа], страницата не е намерена, η σελίδα δεν? βρέθηκε,
    .*ページ[がは](?:見つかりません(?:でした)?|存在しません), 页面(?:不存在|未找到|没有找到),
    找不到(?:页面|网页|頁面|網頁), 頁面不存在, 페이지를 찾을 수 없(?:습니다|음),
    الصفحة غير موجودة, صفحه (?:پیدا|یافت) نشد, (?:הדף|העמוד) לא נמצא, ไม่พบหน้า.*,
    (?:पेज|पृष्ठ) नहीं मिला"""
)
ERROR = Phrases(
    """(?:http )?error, http, fehler, erreur, errore?, fout, fel, fejl, feil, virhe, błąd, chyba,
    hiba, hata, eroare, ошибка, помилка, грешка, σφάλμα, エラー, 错误, 錯誤, 오류, خطأ, שגיאה,
    page, oo+ps, whoops, sorry, forbidden, unauthori[sz]ed, gone, too many requests"""
)
SERVER_ERROR_TITLE = Phrases(
    """internal server error, (?:server|database|application|runtime) error, bad gateway,
    service (?:temporarily )?unavailable, gateway time.?out, an error (?:has )?occurred,
    (?:(?:site|we're|we are) )?(?:down for|under(?:going)?) maintenance, maintenance mode,
    something went wrong, error establishing a database connection"""
)
OUTAGE_TITLE = Phrases(
    """(?:scheduled|planned|site|website) maintenance, (?:\\w+ )?maintenance in progress,
    (?:we(?:'ll| will) )?be (?:right back|back (?:soon|shortly)), back (?:soon|shortly),
    (?:.+ )?(?:down for|unavailable for|offline for|undergoing) (?:\\w+ )?maintenance,
    (?:(?:.*site|we're|we are) (?:is )?(?:\\w+ly )?)?closed for (?:\\w+ )?maintenance,
    (?:the |this )?(?:\\w*site|shop|store) (?:is )?(?:\\w+ly )?(?:unavailable|offline|down|closed),
    wartung(?:sarbeiten|smodus)?, (?:site )?en maintenance,
    (?:sitio )?en mantenimiento, (?:sito )?in manutenzione, (?:site )?em manutenção,
    przerwa techniczna, технические работы, メンテナンス中, (?:系统|网站)?维护中"""
)
ANY_ERROR_TITLE = NOT_FOUND_TITLE | SERVER_ERROR_TITLE | OUTAGE_TITLE
# Too common to make a wall of a page, unless a refresh has other evidence.
VAGUE_OUTAGE_TITLE = Phrases(
    """maintenance, (?:oo+|whoo)ps, error, right back, sorry, coming soon, under construction,
    onderhoud, .+ closed for (?:\\w+ )?maintenance"""
)
