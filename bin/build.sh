# shellcheck shell=sh disable=SC2154
# The part of bin/scheduler that builds a checkout if its jars are missing or out of date.
# It is given $root, $lib and fail.

# Packaging writes this file last, also when Maven is run by hand.
stamp=$lib/classpath
lock=$root/target/build.lock
log=$root/target/build.log

up_to_date() {
  [ -f "$stamp" ] &&
    [ -f "$root/local-servers/kafka/target/classpath" ] &&
    [ -f "$root/local-servers/cassandra/target/classpath" ] &&
    [ -z "$(cd "$root" && find pom.xml ./*/pom.xml local-servers/*/pom.xml ./*/src/main \
      ! -path './scheduler-bench/*' ! -path './scheduler-spring-*' -newer "$stamp" 2>&1)" ]
}

# A symbolic link is made in one step together with its content, the holder's process id.
take_lock() {
  mkdir -p "$root/target" 2>/dev/null || :
  [ -w "$root/target" ] || fail "cannot build: $root/target is not writable"
  waiting=
  until ln -s $$ "$lock" 2>/dev/null; do
    if ! holder=$(readlink "$lock"); then
      ln -s $$ "$lock" || [ -h "$lock" ] || fail "cannot build: $lock cannot be made"
      [ "$(readlink "$lock")" != $$ ] || break
    elif [ "$holder" = $$ ] || ! kill -0 "$holder" 2>/dev/null; then
      [ "$(readlink "$lock")" != "$holder" ] || rm -f "$lock"
    else
      [ -n "$waiting" ] || echo "Waiting for the build in process $holder" >&2
      waiting=yes
      sleep 1
    fi
  done
}

maven=
leave_build() {
  if [ -n "$maven" ]; then
    kill "$maven" 2>/dev/null || :
    wait "$maven" || :
  fi
  rm -f "$lock"
}

build() {
  echo "Building the scheduler; the first time, this downloads Kafka and Cassandra" >&2
  : >"$log"
  : >"$root/target/build.began"
  (cd "$root" && exec mvn -B -Dquick -DskipTests package) </dev/null >>"$log" 2>&1 &
  maven=$!
  shown=
  while kill -0 "$maven" 2>/dev/null; do
    step=$(sed -n 's/^.* Building \([a-z-]*\) .*\(\[[0-9]*\/[0-9]*\]\)$/  \2 \1/p' "$log" | tail -n 1)
    [ "$step" = "$shown" ] || printf '%s\n' "$step" >&2
    shown=$step
    sleep 1
  done
  status=0
  wait "$maven" || status=$?
  maven=
  if [ "$status" -ne 0 ]; then
    printf '%s\n' "$(tail -n 40 "$log")" >&2
    fail "the build failed; see $log"
  fi
  # A file that was saved during the build must count as newer than it.
  touch -r "$root/target/build.began" "$stamp"
}

if [ -z "${SCHEDULER_NO_BUILD:-}" ] && ! up_to_date; then
  command -v mvn >/dev/null || fail "mvn was not found; install Maven 3.8 or later to build"
  take_lock
  trap leave_build EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
  up_to_date || build
  trap - EXIT HUP INT TERM
  leave_build
fi
