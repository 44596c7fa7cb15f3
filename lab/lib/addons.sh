# shellcheck shell=bash
# The lab's Addons: publishing their charts, applying them, and waiting for the stand-in of Harvester's controller.

# Helm for work that needs no cluster.
local_helm() { KUBECONFIG=/dev/null HELM_CACHE_HOME=$LAB_STATE/cache/helm "$LAB_CACHE/bin/helm" "$@"; }

# publish_harvester_chart CHART [APP_VERSION]
publish_harvester_chart() {
  local_helm package --destination "$LAB_STATE/www/harvester" --app-version "${2-}" "$LAB/charts/$1" >/dev/null
  local_helm repo index "$LAB_STATE/www/harvester"
}

# write_values KEY=VALUE...: what our chart needs in the lab, and then these, in values.yaml.
write_values() {
  local setting arguments=(--set "image.repository=localhost/$RELEASE" --set agent.hostRoot=/run/gpu-host)
  # A user namespace maps a single user, so there every pod must run as it.
  is_real_root || arguments+=(--set 'manager.podSecurityContext.runAsNonRoot=false,manager.podSecurityContext.runAsUser=0')
  for setting; do arguments+=(--set "$setting"); done
  local_helm template "$LAB/charts/values" "${arguments[@]}" | sed '/^---$/d; /^# Source: /d' >"$LAB_STATE/values.yaml"
}

# apply_harvester_addon NAME CHART [VALUES]
apply_harvester_addon() {
  render "$LAB/manifests/harvester-addon.yaml" "NAME=$1" "REPO=$WWW_URL/harvester" "CHART=$2" "VALUES=${3-}" |
    kubectl_quietly apply -f -
}

# apply_our_addon ENABLED
apply_our_addon() {
  local patch
  patch=$(jq -n --argjson enabled "$1" --rawfile values "$LAB_STATE/values.yaml" \
    '{spec: {enabled: $enabled, valuesContent: $values}}')
  in_lab kubectl patch --local -f "$LAB_STATE/www/addon.yaml" --type merge --patch "$patch" -o json |
    kubectl_quietly apply -f -
}

get_addon() { in_lab kubectl --namespace "$NAMESPACE" get addons.harvesterhci.io "$1" -o json; }

# A watch, because a kubectl for each look takes processor time from the pods that Helm is starting.
# It is short so that a later edit's generation is read.
is_addon_settled() {
  local generation
  generation=$(get_addon "$1" | jq -e .metadata.generation) &&
    in_lab kubectl --namespace "$NAMESPACE" wait --timeout 10s "addons.harvesterhci.io/$1" \
      --for "jsonpath={.metadata.annotations.lab\.harvesterhci\.io/observed-generation}=$generation"
}

# await_addon NAME: waits until Helm has dealt with the Addon's present spec, and fails with its words if it failed.
await_addon() {
  local failure
  get_addon "$1" >/dev/null
  wait_for 300 "the Addon $1" is_addon_settled "$1"
  failure=$(get_addon "$1" | jq -r '.status.conditions[]? | select(.type == "OperationFailed" and .status == "True").message')
  [[ -z $failure ]] || die "the Addon $1 failed: $failure"
}

await_rollout() { kubectl_quietly --namespace "$NAMESPACE" rollout status --timeout 5m "$1"; }
