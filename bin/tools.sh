# shellcheck shell=bash
# The part of bin/test that gets the programs which the tests need. It runs in the checkout's root.
# Debian's packages are installed for the whole system, and all else under target/tools.

tools=$PWD/target/tools
PATH=$tools/python/bin:$tools/node/bin:$PATH:$tools/usr/bin:$tools/helm/bin
mkdir -p "$tools"

has() { command -v "$1" >/dev/null; }

fail() {
  echo "test: $1" >&2
  exit 1
}

apt_updated=
apt_get() {
  has apt-get || fail "apt-get was not found, so install these yourself: ${*:2}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq --no-install-recommends)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  [[ -n $apt_updated ]] || "${apt[@]}" update
  apt_updated=yes
  "${apt[@]}" "$@"
}

install_programs() {
  local missing=() tool
  for tool in curl jq kcat openssl python3 shellcheck; do
    has "$tool" || missing+=("$tool")
  done
  has chromedriver || missing+=(chromium chromium-driver)
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
  ((${#missing[@]} == 0)) || apt_get install "${missing[@]}"
  has promtool || unpack_promtool
  if ! has helm; then
    has micromamba || fail "Debian has no Helm; install that, or micromamba to get it"
    micromamba create -qy -p "$tools/helm" --override-channels -c conda-forge kubernetes-helm
  fi
  JDK_21=${JDK_21:-$(jdk 21)}
  JDK_25=${JDK_25:-$(jdk 25)}
  export JDK_21 JDK_25
}

# Prints the home of a JDK of the given version, for the tests that run bin/scheduler on it.
jdk() {
  local home fetched=$tools/jdk-$1
  for home in /usr/lib/jvm/* "$fetched/lib/jvm"; do
    if [[ -x $home/bin/java ]] && grep -qs "^JAVA_VERSION=\"$1[.\"]" "$home/release"; then
      echo "$home"
      return
    fi
  done
  has micromamba || fail "JDK $1 was not found; set JDK_$1 to its home, or install micromamba to get it"
  micromamba create -qy -p "$fetched" --override-channels -c conda-forge "openjdk=$1" >&2 || exit
  echo "$fetched/lib/jvm"
}

# Debian 12 has promtool only in the server's package, and installing that starts a service.
unpack_promtool() (
  cd "$tools" || exit
  apt_get download promtool 2>/dev/null || apt_get download prometheus
  dpkg-deb --fsys-tarfile prom*.deb | tar -x ./usr/bin/promtool
  rm -f prom*.deb
)

has_node() { has npm && node -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)'; }

install_sdk_tools() {
  install_python_tools
  if ! has_node && has micromamba; then
    micromamba create -qy -p "$tools/node" --override-channels -c conda-forge nodejs=22
  fi
  if ! has_node && apt_get install --simulate nodejs | grep -E '^Inst nodejs (\[.*\] )?\([2-9][0-9]\.' >/dev/null; then
    apt_get install nodejs npm
  fi
  has_node || fail "the TypeScript SDK needs Node.js 20 or later; install that, or micromamba to get it"
}

# Debian has no Ruff, so they come from conda-forge if micromamba is there, and otherwise from pip.
install_python_tools() {
  local list=sdks/python/tools.txt wanted
  cmp -s "$list" "$tools/python/installed" && return
  rm -rf "$tools/python"
  mapfile -t wanted <"$list"
  if has micromamba; then
    # With the oldest Python that the SDK supports.
    micromamba create -qy -p "$tools/python" --override-channels -c conda-forge python=3.10 pip \
      "${wanted[@]/#build/python-build}"
  else
    python3 -c 'import ensurepip' 2>/dev/null || apt_get install python3-venv
    python3 -m venv "$tools/python"
    "$tools/python/bin/pip" install -q "${wanted[@]}"
  fi
  cp "$list" "$tools/python/installed"
  hash -r
}
