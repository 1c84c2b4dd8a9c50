"""Sending a test server's reply, whole or broken in one of the ways that real ones break."""

#: Each sends the first half of the body: under its full length, as a chunk with no last one, or with
#: nothing to tell its length.
CUTS = ("cut", "cut chunk", "cut unannounced")
#: Closes the connection with no reply.
DROPPED = "dropped"


def send(handler, status, text, headers, fault=None):
    if fault == DROPPED:
        return
    body = text.encode()
    framing = {"Content-Length": len(body)}
    if fault in CUTS:
        body = body[: len(body) // 2]
    if fault == "cut chunk":
        framing, body = {"Transfer-Encoding": "chunked"}, b"%x\r\n%s\r\n" % (len(body), body)
    if fault == "cut unannounced":
        framing = {}
    handler.send_response(status)
    for name, value in (framing | headers).items():
        handler.send_header(name, str(value))
    handler.end_headers()
    handler.wfile.write(body)
