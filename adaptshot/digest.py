"""Short names for photos and encoders."""

import zlib


def digest(content: bytes) -> str:
    """96 bits that tell contents apart, though not against an attacker.

    hashlib would load OpenSSL, and with it a twentieth of all the memory that a learner needs.
    """
    parts = (memoryview(content)[: len(content) * thirds // 3] for thirds in (1, 2, 3))
    return "".join(f"{zlib.crc32(part):08x}" for part in parts)
