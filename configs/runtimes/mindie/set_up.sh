
# The vendor's own set-up scripts, where the image has them. They come first, so that the env file wins.
# In a function they do not see this script's arguments, which are for the daemon.
run_vendor_scripts() {
  local vendor_script
  for vendor_script in /usr/local/Ascend/{ascend-toolkit,cann,nnal/atb,atb-models,mindie}/set_env.sh \
    /usr/local/lib/python3*/site-packages/mindie_llm/set_env.sh; do
    # shellcheck source=/dev/null
    if [[ -f $vendor_script ]]; then source "$vendor_script"; fi
  done
}
run_vendor_scripts

# An install from wheels has no set_env.sh for the models, whose code looks for its libraries under this variable.
if [[ -z ${ATB_SPEED_HOME_PATH:-} ]] && atb_package=$(python3 -c \
  'import importlib.util as u; print(u.find_spec("atb_llm").submodule_search_locations[0])' 2>/dev/null); then
  export ATB_SPEED_HOME_PATH=$atb_package
fi

