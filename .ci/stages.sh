# Runs named stages, several at once if asked, and reports on them. For bash.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/passed" "$work/unpassed"

# stage NAME COMMAND...: prints the command's output in one piece when it ends, and fails if it does.
stage() {
  local name=$1 began=$SECONDS result=passed TIMEFORMAT='%0U+%0S'
  shift
  echo "--- $name: started at ${began}s"
  # A log is moved only on success, so a stage that is killed counts as failed.
  { time "$@" >"$work/unpassed/$name" 2>&1 </dev/null; } 2>"$work/$name.cpu" || result=FAILED
  {
    flock 9
    cat "$work/unpassed/$name"
    printf '%-16s %s in %4ds, from %4ds, with %4ds of CPU\n' \
      "$name" $result $((SECONDS - began)) "$began" $(($(tail -n 1 "$work/$name.cpu"))) | tee -a "$work/summary"
  } 9>"$work/lock"
  [ $result = passed ] && mv "$work/unpassed/$name" "$work/passed/"
}

# Waits for every stage. If any has failed, ends the run with its last lines.
gate() {
  wait
  local log status=0
  for log in "$work"/unpassed/*; do
    [ -e "$log" ] || continue
    status=1
    echo "=== ${log##*/} failed. Its output ends:"
    tail -n 120 "$log"
  done
  echo "=== After ${SECONDS}s"
  cat "$work/summary"
  [ $status = 0 ] || exit 1
}
