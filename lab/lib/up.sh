# shellcheck shell=bash
# lab/ctl up: from nothing to a cluster with the add-on ready.

up() {
  local nodes=() gpus=() host_drivers=() settings=() kubelet_dir=/var/lib/kubelet status_period=1s script_time=4s
  local stand_in=true stock_schemas=false harvester=true addon_enabled=true stock_tag=
  parse_up "$@"
  check_options
  check_prerequisites
  ensure_tools "${LAB_TOOLS[@]}"
  ensure_built
  check_gpus
  ! (find_lab) || say "Replacing the lab that is running"
  down
  trap abandon EXIT
  trap 'exit 130' INT TERM HUP
  prepare_state
  say "Starting Kubernetes with ${nodes[*]}"
  start_namespaces
  wait_for 120 "the API server" test -e "$LAB_STATE/api-ready"
  install_surroundings
  local node
  for node in "${nodes[@]}"; do await_node "$node"; done
  ! $harvester || install_addons
  trap - EXIT INT TERM HUP
  if ! $harvester; then
    say "Ready. The chart is in $LAB_STATE/www/charts, and its values for the lab are in $LAB_STATE/values.yaml"
  elif $addon_enabled; then
    say "Ready. Try: lab/ctl run -- kubectl get vgpunodes,sriovgpudevices"
  else
    say "Ready, with the add-on off. Try: lab/ctl run -- kubectl get addons --all-namespaces"
  fi
}

parse_up() {
  while (($#)); do
    case $1 in
      --no-kubevirt) stand_in=false ;;
      --stock-schemas) stock_schemas=true ;;
      --addon-off) addon_enabled=false ;;
      --plain) harvester=false ;;
      --host-driver | --kubelet-dir | --node-status-period | --script-time | --set | --stock)
        (($# > 1)) || die "$1 needs a value"
        case $1 in
          --host-driver) host_drivers+=("$2") ;;
          --kubelet-dir) kubelet_dir=$(realpath -ms -- "$2") ;;
          --node-status-period) status_period=$2 ;;
          --script-time) script_time=$2 ;;
          --set) settings+=("$2") ;;
          --stock)
            [[ -n $2 && -n ${STOCK_TAGS[$2]-} ]] || die "--stock is 1.5.0, 1.7 or 1.8, and not \"$2\""
            stock_tag=${STOCK_TAGS[$2]}
            ;;
        esac
        shift
        ;;
      -*) die "up has no option $1" ;;
      *=*)
        [[ ${1%%=*} =~ ^[a-z0-9]([-a-z0-9]{0,48}[a-z0-9])?$ ]] ||
          die "\"${1%%=*}\" is no node name: use up to 50 lower-case letters, digits and hyphens"
        [[ " ${nodes[*]} " != *" ${1%%=*} "* ]] || die "node ${1%%=*} is named twice"
        nodes+=("${1%%=*}")
        gpus+=("${1#*=}")
        ;;
      *) die "expected NODE=GPU[,GPU...], such as node1=a2,a2, and not \"$1\"" ;;
    esac
    shift
  done
}

check_options() {
  ((${#nodes[@]} >= 1 && ${#nodes[@]} <= 20)) || die "name 1 to 20 nodes, such as: lab/ctl up node1=a2"
  local node
  for node in "${host_drivers[@]}"; do
    [[ " ${nodes[*]} " == *" $node "* ]] || die "--host-driver $node is not one of the nodes"
  done
  [[ $kubelet_dir == /var/lib/?* ]] || die "--kubelet-dir must be under /var/lib, which is a lab node's own disk"
  [[ $status_period =~ ^[1-9][0-9]?s$ ]] || die "--node-status-period is 1s to 99s, and not \"$status_period\""
  [[ $script_time =~ ^[1-9][0-9]?s$ ]] || die "--script-time is 1s to 99s, and not \"$script_time\""
  $harvester || $addon_enabled || die "--plain has no Addon for --addon-off to switch off"
  $harvester || [[ -z $stock_tag ]] || die "--plain has no Harvester for --stock to run in"
  if $stock_schemas || [[ -n $stock_tag ]]; then
    [[ -f $LAB_REAL_DATA/crds/stock-devices.yaml ]] ||
      die "--stock and --stock-schemas need $LAB_REAL_DATA/crds/stock-devices.yaml"
  fi
}

check_gpus() {
  local list models problem
  for list in "${gpus[@]}"; do
    if [[ $list == @* ]]; then
      [[ -d ${list#@}/sys ]] || die "there is no directory ${list#@}/sys"
    else
      IFS=, read -ra models <<<"$list"
      problem=$(lab_java -jar "$LAB/simulator/target/simulator.jar" check "${models[@]}" 2>&1) || die "$problem"
    fi
  done
}

abandon() {
  local status=$?
  trap '' INT TERM HUP
  if ((status != 130)) && [[ -d $LAB_STATE/log ]]; then
    rm -rf "$LAB/target/logs/up"
    save_logs "$LAB/target/logs/up"
    say "lab: the logs are in $LAB/target/logs/up"
  fi
  down
}

prepare_state() {
  local i node
  mkdir -p "$LAB_STATE"
  touch "$LAB_STATE/is-lab-state"
  mkdir "$LAB_STATE"/{log,images}
  use_kit
  ln -s kit/dist "$LAB_STATE/dist"
  cp -r "$LAB_STATE/kit/www" "$LAB_STATE/"
  write_values "${settings[@]}"
  ! $harvester || publish_harvester_chart nvidia-driver-runtime
  for i in "${!nodes[@]}"; do
    node=$(node_dir "${nodes[i]}")
    mkdir -p "$node"/{lib,log,cni}
    echo $((i + 1)) >"$node/index"
    if [[ ${gpus[i]} == @* ]]; then ln -s "$(realpath "${gpus[i]#@}")" "$node/tree"; else echo "${gpus[i]}" >"$node/gpus"; fi
  done
  for node in "${host_drivers[@]}"; do touch "$(node_dir "$node")/host-driver"; done
  echo "$kubelet_dir" >"$LAB_STATE/kubelet-dir"
  echo "$status_period" >"$LAB_STATE/status-period"
  echo "${script_time%s}" >"$LAB_STATE/script-seconds"
  ! $stand_in || touch "$LAB_STATE/with-kubevirt"
  ! $harvester || touch "$LAB_STATE/with-harvester"
  make_pki "${nodes[@]}"
  if [[ -n $stock_tag ]]; then
    make_stock_image "$LAB_STATE/images/stock.tar"
    publish_harvester_chart "$STOCK_CHART" "$stock_tag"
  fi
}

kubectl_quietly() { in_lab kubectl "$@" >/dev/null; }

# What the add-on expects to find in a cluster.
install_surroundings() {
  local kind kinds=(kubevirt virtualmachine virtualmachineinstance) crds=() kubevirt_namespace=kubevirt
  kinds+=(virtualmachineinstancetype virtualmachineclusterinstancetype)
  if $harvester; then
    kinds+=(addon setting upgrade vlanconfig nodes.longhorn.io)
    kubevirt_namespace=$NAMESPACE
  fi
  for kind in "${kinds[@]}"; do
    if [[ -f $LAB_REAL_DATA/crds/$kind.yaml ]]; then crds+=(-f "$LAB_REAL_DATA/crds/$kind.yaml"); else crds+=(-f "$LAB/manifests/crds/$kind.yaml"); fi
  done
  ! $stock_schemas || crds+=(-f "$LAB_REAL_DATA/crds/stock-devices.yaml")
  kubectl_quietly create --validate=false "${crds[@]}"
  wait_for 60 "the CRDs" are_served "${kinds[@]}"
  touch "$LAB_STATE/crds-ready"
  render "$LAB/manifests/kubevirt.yaml" "NAMESPACE=$kubevirt_namespace" |
    kubectl_quietly create --validate=false -f - -f "$LAB/manifests/kubevirt-policies.yaml"
  if $harvester; then
    apply_harvester_addon nvidia-driver-toolkit nvidia-driver-runtime
    kubectl_quietly create --validate=false -f "$LAB/manifests/addon-policies.yaml" -f "$LAB/manifests/vm-policies.yaml"
  fi
}

# Asks for the objects and not the CRDs, which are large.
are_served() {
  local words=$*
  kubectl_quietly get "${words// /,}"
}

is_node_usable() {
  in_lab kubectl wait --for create --timeout 10s "node/$1" -o json |
    jq -e '.spec.taints == null and any(.status.conditions[]; .type == "Ready" and .status == "True")'
}

# A launcher pod asks for these, which virt-handler and a real disk would provide.
await_node() {
  wait_for 180 "node $1" is_node_usable "$1"
  kubectl_quietly patch node "$1" --subresource status --type merge --patch '{"status": {"capacity": {
    "devices.kubevirt.io/kvm": "1k", "devices.kubevirt.io/tun": "1k", "devices.kubevirt.io/vhost-net": "1k",
    "ephemeral-storage": "100Gi"}}}'
}

install_addons() {
  if [[ -n $stock_tag ]]; then
    say "Installing the stand-in for pcidevices-controller $stock_tag"
    install_stock "$stock_tag"
  fi
  ! $addon_enabled || say "Installing the add-on"
  apply_our_addon "$addon_enabled"
  await_addon "$RELEASE"
  await_addon nvidia-driver-toolkit
  if $addon_enabled; then
    await_rollout deployment/harvester-vgpu-manager
    await_rollout daemonset/harvester-vgpu-agent
    archive_vgpu_classes
  fi
}
