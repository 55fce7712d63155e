"""Certificates and proxies follow the usual settings."""

import base64
import sys

import pytest
from wires import SecureSite, Wire, allowing, answering, guest_of, make_certificates, proxy_to

LOGIN = base64.b64encode(b"me:p@ssword")


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    make_certificates(folder)
    return folder


@pytest.fixture(scope="module")
def secure(keys):
    with SecureSite(keys) as site:
        yield site


def roots(file="", folder=""):
    return {"SSL_CERT_FILE": str(file), "SSL_CERT_DIR": str(folder)}


def test_a_root_in_a_file_is_trusted_for_the_certificate_s_own_name(tmp_path, keys, secure):
    # As Notepad saves it, and with a certificate that is damaged.
    damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
    text = (keys / "roots/ca.pem").read_text() + damaged
    (tmp_path / "roots.pem").write_text(text, encoding="utf-8-sig", newline="\r\n")
    by_number = secure.url.replace("localhost", "127.0.0.1")
    with guest_of(
        tmp_path, allowing(secure.url, by_number), roots(tmp_path / "roots.pem")
    ) as guest:
        assert guest.value(f"len(fetch('{secure.url}/large?mb=3')['body'])") == 3 << 20
        assert guest.fetch(by_number)["code"] == "ERR_TLS"


def test_a_root_in_a_folder_is_trusted(tmp_path, keys, secure):
    with guest_of(tmp_path, allowing(secure.url), roots(folder=keys / "roots")) as guest:
        assert guest.fetch(f"{secure.url}/echo")["status"] == 200


def test_an_unknown_issuer_is_refused(tmp_path, secure):
    before = len(secure.seen)
    with guest_of(tmp_path, allowing(secure.url), roots()) as guest:
        error = guest.fetch(secure.url)
    assert error["code"] == "ERR_TLS" and "SSL_CERT_FILE" in error["message"]
    assert len(secure.seen) == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have roots")
def test_a_machine_without_roots_still_has_http(tmp_path, site, secure):
    nothing = roots(tmp_path / "missing.pem", tmp_path / "missing")
    with guest_of(tmp_path, allowing(site.url, secure.url), nothing) as guest:
        assert guest.fetch(f"{site.url}/echo")["status"] == 200
        assert "no root certificates" in guest.fetch(secure.url)["message"]


def test_a_proxy_carries_what_is_allowed_and_keeps_its_login(
    tmp_path, keys, site, other_site, secure
):
    direct = f"http://direct.localhost:{site.server_port}"
    shut = other_site.url.replace("http", "https")
    with Wire(proxy_to(site, secure)) as proxy:
        address = f"http://me:p%40ssword@127.0.0.1:{proxy.port}"
        env = {"HTTP_PROXY": address, "ALL_PROXY": address, "NO_PROXY": "direct.localhost"}
        flags = allowing(site.url, secure.url, direct, shut)
        with guest_of(tmp_path, flags, {**env, **roots(keys / "roots/ca.pem")}) as guest:
            assert guest.fetch(f"{direct}/echo")["status"] == 200
            for url in (proxy.url, other_site.url):
                assert guest.fetch(url)["code"] == "ERR_ORIGIN_REFUSED"
            assert proxy.heads == []

            assert guest.fetch(f"{site.url}/table.csv")["status"] == 200
            assert guest.fetch(f"{secure.url}/echo")["status"] == 200
            plain, tunnel = proxy.heads
            assert plain.startswith(f"GET {site.url}/table.csv ".encode()) and LOGIN in plain
            assert tunnel.startswith(b"CONNECT localhost:") and LOGIN in tunnel
            assert "Proxy-Authorization" not in secure.seen[-1].headers

            assert guest.fetch(f"{site.url}/echo")["code"] == "ERR_SECRET_IN_RESPONSE"
            refused = guest.fetch(shut)["message"]
            assert proxy.url in refused and "authorization" in refused and "ssword" not in refused


def test_a_proxy_that_cannot_be_used_is_not_gone_round(tmp_path, site, secure):
    direct = f"http://direct.localhost:{site.server_port}"
    with Wire(answering(b"")) as proxy:
        env = {
            "HTTP_PROXY": f"http://me:pass word@127.0.0.1:{proxy.port}",
            "HTTPS_PROXY": f"socks5://127.0.0.1:{proxy.port}",
            "NO_PROXY": "direct.localhost",
        }
        with guest_of(tmp_path, allowing(site.url, secure.url, direct), env) as guest:
            message = guest.fetch(site.url)["message"]
            assert "HTTP_PROXY is not" in message and "word" not in message
            assert "SOCKS" in guest.fetch(secure.url)["message"]
            assert (site.seen, proxy.heads) == ([], [])
            assert guest.fetch(f"{direct}/echo")["status"] == 200
