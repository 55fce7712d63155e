"""What packages do with `ssl` before they connect."""

import http.client
import pathlib
import ssl
import urllib.request

for context in (
    ssl.create_default_context(),
    ssl.create_default_context(ssl.Purpose.CLIENT_AUTH),
    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    ssl._create_unverified_context(),
):
    context.options |= ssl.OP_NO_TICKET
    context.maximum_version = ssl.TLSVersion.TLSv1_3
    context.set_alpn_protocols(["h2", "http/1.1"])
    context.set_ciphers("ECDHE+AESGCM")
    context.hostname_checks_common_name = False
    print(repr(context.protocol), repr(context.verify_mode), context.check_hostname)
    print(int(context.options), repr(context.verify_flags), repr(context.maximum_version))
    try:
        context.verify_mode = ssl.CERT_NONE
    except ValueError as error:
        print(error)

pathlib.Path("empty.pem").touch()
for path in "absent.pem", "empty.pem":
    try:
        context.load_verify_locations(path)
    except OSError as error:
        print(type(error))

print(ssl.CertificateError.__mro__, ssl.SSLError(1, "text"), ssl.SSLWantReadError("text"))
print(ssl.OPENSSL_VERSION.split()[0], ssl.HAS_SNI, len(ssl.RAND_bytes(4)), list(ssl.VerifyMode))
print(ssl.PEM_cert_to_DER_cert(ssl.DER_cert_to_PEM_cert(b"bytes")))
queue = ssl.MemoryBIO()
print(queue.write(b"abc"), queue.read(2), queue.pending, queue.eof)

connection = http.client.HTTPSConnection("host.invalid", timeout=3, context=context)
print(connection.port, connection.timeout)
opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=context))
print(sorted(type(handler).__name__ for handler in vars(opener)["handlers"]).count("HTTPSHandler"))
