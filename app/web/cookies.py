"""The cookie that stands for a key in a browser.

It is an expiry time signed with the key's digest. So it does not reveal the key, every server that
has the key accepts it, and removing the key ends it.
"""

import hmac
import time
from hashlib import sha256

from app.settings import Settings, key_digest

COOKIE = "sineless_session"
SIGN_IN, SIGN_OUT = "/sign-in", "/sign-out"
LIFETIME = 7 * 86_400


def cookie_for(key: str) -> str:
    return _signed(str(int(time.time()) + LIFETIME), key_digest(key))


def owner_of_cookie(settings: Settings, cookie: str) -> str | None:
    expiry = cookie.partition(".")[0]
    for digest, owner in settings.owners.items():
        if hmac.compare_digest(_signed(expiry, digest).encode(), cookie.encode()):
            return owner if int(expiry) > time.time() else None
    return None


def _signed(expiry: str, digest: bytes) -> str:
    return f"{expiry}.{hmac.new(digest, f'{COOKIE} {expiry}'.encode(), sha256).hexdigest()}"
