"""Calls Arena's tools: arena.py [TOOL [JSON | -]]"""
import json
import sys
import urllib.error
import urllib.request

URL = "{url}"
TOKEN = "{token}"


def send(method, params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    request = urllib.request.Request(URL, json.dumps(message).encode(), {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2025-11-25",
        "User-Agent": "arena-bridge",
    })
    request.add_unredirected_header("Authorization", "Bearer " + TOKEN)
    # A proxy would see the token of a plain HTTP request.
    proxies = urllib.request.ProxyHandler(None if URL.startswith("https:") else {})
    try:
        with urllib.request.build_opener(proxies).open(request, timeout=900) as response:
            reply = json.load(response)
    except urllib.error.HTTPError as error:
        sys.exit("HTTP %d: %s" % (error.code, error.read(1000).decode(errors="replace")))
    except (OSError, ValueError) as error:
        sys.exit("No answer from Arena: %s" % error)
    if "error" in reply:
        sys.exit(reply["error"]["message"])
    return reply["result"]


def main(tool=None, arguments="{}"):
    sys.stdout.reconfigure(encoding="utf-8")
    if tool is None:
        for found in send("tools/list", {})["tools"]:
            print(found["name"], found.get("description", ""), json.dumps(found["inputSchema"]), sep="\n  ")
        return 0
    try:
        arguments = json.loads(sys.stdin.buffer.read() if arguments == "-" else arguments)
    except ValueError as error:
        sys.exit("The arguments are not JSON: %s" % error)
    result = send("tools/call", {"name": tool, "arguments": arguments})
    for part in result["content"]:
        print(part.get("text", "[%s]" % part["type"]))
    return 1 if result.get("isError") else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]))
