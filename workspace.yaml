# For `dagster dev` in this folder. OPTRET_PROJECT names the project; `optret ui` sets it for you.
load_from:
  - python_module:
      module_name: optret_assets.definitions
      location_name: optret
