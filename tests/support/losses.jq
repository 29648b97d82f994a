# Lists what .was held that .now has lost or changed. Additions are no loss.

# The key must stay, but its value is wording, advice or the time of asking.
def is_free: IN("message", "fix", "launch_line", "summary", "reason", "no_request", "no_model", "sbatch",
  "memory_per_node_bytes", "time_limit_s", "age_s", "newest_age_s", "oldest_age_s", "label");

def losses($was; $now; $at):
  if ($was | type) != ($now | type) then "\($at): was \($was | tojson), is \($now | tojson)"
  elif $was | type == "object" then
    ($was | keys_unsorted[]) as $key
    | if $now | has($key) | not then "\($at).\($key) is gone"
      elif $key | is_free then empty
      else losses($was[$key]; $now[$key]; "\($at).\($key)") end
  elif $at | endswith(".findings") and ($was | type) == "array" then
    losses($was | INDEX(.id); $now | INDEX(.id); "\($at)[]")
  elif $was | type == "array" then
    if ($now | length) != ($was | length) and ($at | endswith(".header") | not)
    then "\($at): had \($was | length) entries, has \($now | length)"
    else range($was | length) as $i | losses($was[$i]; $now[$i]; "\($at)[\($i)]") end
  elif $was != $now then "\($at): was \($was | tojson), is \($now | tojson)"
  else empty end;

losses(.was; .now; "")
