# Runs before every item, in its empty workspace. Each expect_ function ends the item when its claim is false.

fail() { echo "$*" >&2; exit 1; }
# The item cannot be run here, which says nothing of the product.
broken() { echo "$*" >&2; exit 4; }
need() { command -v "$1" >/dev/null || broken "$1 is not installed."; }

files-agent() { "$FILES_AGENT_BIN" "$@"; }

# expect_exit CODE COMMAND...: its stdout is kept in ./out, and its stderr in ./err.
expect_exit() {
    local wanted=$1 code=0
    shift
    # The trace would land in ./err too.
    set +x
    "$@" >out 2>err || code=$?
    set -x
    head -c 4000 out err >&2
    echo >&2
    case $code in 126 | 127) broken "$1 cannot be run." ;; esac
    [ "$code" = "$wanted" ] || fail "$* exited $code, not $wanted."
}

# agent CODE ARGUMENTS...: runs the product on ./drive with --json.
agent() { expect_exit "$1" files-agent --root drive --json "${@:2}"; }

# field PATH [FILE]: the values at PATH in ./out, one to a line. See src/json.rs for paths.
field() { "$VERIFY_BIN" json "${2:-out}" "$1"; }

# expect_field PATH VALUE...: exactly these values are at PATH in ./out, in order.
expect_field() {
    local found wanted
    found=$(field "$1")
    wanted=$(printf '%s\n' "${@:2}")
    [ "$found" = "$wanted" ] || fail "$1 is [${found//$'\n'/, }], not [${wanted//$'\n'/, }]."
}

expect_text() { grep -qF -e "$1" "${2:-out}" || fail "${2:-out} does not hold $1."; }

# expect_none TEXT PATH...: no file there holds TEXT. A path that is missing fails too.
expect_none() {
    local code=0
    grep -rlF -e "$@" >&2 || code=$?
    [ "$code" = 1 ] || fail "$1 is in ${*:2}, or that cannot be read."
}

expect_same() { diff -r "$1" "$2" >&2 || fail "$1 and $2 differ."; }

wait_until() { until "$@"; do sleep 0.05; done; }

# put PATH [TEXT]: a file in ./drive, old enough to have settled.
put() {
    mkdir -p "drive/$(dirname "$1")"
    printf '%s\n' "${2:-The contents of $1}" >"drive/$1"
    touch -t 202001010000 "drive/$1"
}

# A drive with two invoices to file and a note to ask about, and a copy of it in ./before.
office() {
    put filing.toml 'doc_type = [{ name = "invoice", patterns = ["^INV-"], folder = "Accounts" }]'
    put Accounts/INV-1.txt
    put Payroll/wages.txt
    put Incoming/INV-2.txt
    put Incoming/INV-3.txt
    put Incoming/note.txt "Call back"
    cp -Rp drive before
}

# script TOOL ARGUMENTS: ./script.json, in which the model makes that call and ends.
script() {
    echo '[{"tool_calls": [{"name": "'"$1"'", "arguments": '"$2"'}]}, {"text": "Done."}]' >script.json
}

# call ID TOOL ARGUMENTS: one MCP request.
call() {
    echo '{"jsonrpc": "2.0", "id": '"$1"', "method": "tools/call", "params": {"name": "'"$2"'", "arguments": '"$3"'}}'
}

HELLO='{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "verify", "version": "1"}}}'

# mcp REQUESTS [OPTIONS...]: one session on ./drive over stdio. The replies are in ./out.
mcp() {
    printf '%s\n' "$HELLO" '{"jsonrpc": "2.0", "method": "notifications/initialized"}' "$1" >requests
    expect_exit 0 files-agent --root drive mcp serve "${@:2}" <requests
}

# serve ARGUMENTS...: starts a server of the product's, and sets PID and URL. It ends with the item.
serve() {
    : >served
    "$FILES_AGENT_BIN" "$@" >served 2>&1 &
    PID=$!
    until URL=$(grep -oE -m1 'http://127\.0\.0\.1:[0-9]+[^ ]*' served); do
        kill -0 "$PID" || fail "The server ended: $(cat served)"
        sleep 0.05
    done
}

# platform [OPTIONS...]: the fake AgentSwitch on loopback, as what --target live reaches.
platform() {
    serve harness serve "$@"
    export AGENTSWITCH_BASE_URL=$URL AS_KEYSTONE_PASSWORD=sample-password
}

# expect_http STATUS CURL-ARGUMENTS...: the body is kept in ./out.
expect_http() {
    local status
    need curl
    status=$(curl --silent --show-error --output out --write-out '%{http_code}' "${@:2}")
    [ "$status" = "$1" ] || fail "The HTTP status is $status, not $1."
}
