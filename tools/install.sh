# shellcheck shell=bash disable=SC2154,SC2034 # ./dev sets root and arguments, and reads python
# Installs what ./dev needs: from Debian where it may, and otherwise from conda-forge.

declare -A debian_packages=(
  [build]="g++ gfortran make cmake ninja-build pkg-config libblosc-dev libzstd-dev zlib1g-dev libzip-dev libjansson-dev
           libdeflate-dev liblz4-dev libbz2-dev liblzma-dev"
  [test]="libgtest-dev libgmock-dev ccache locales python3-numpy python3-pytest"
  [lint]="clang-format clang-tidy shellcheck git"
)
declare -A conda_packages=(
  [build]="c-compiler cxx-compiler fortran-compiler make cmake ninja pkg-config blosc zstd zlib libzip jansson libdeflate lz4-c
           bzip2 liblzma-devel"
  [test]="gtest gmock"
  [lint]="clang-format=14 clang-tools=14 shellcheck git"
)
zarr_python_packages="python=3.13 zarr=3.4 numcodecs xarray cftime awkward s3fs ml_dtypes pytest ruff=0.16 mypy"
# TensorStore is built for an older Python than zarr-python 3 needs.
tensorstore_packages="python=3.11 tensorstore zarr=2.18"

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
environments=${XDG_CACHE_HOME:-${HOME:-$root/build}/.cache}/libzarr

die() {
  echo "dev: $*" >&2
  exit 1
}

# Prints the folder of an environment with these packages, which it makes on first use.
conda_environment() { # PACKAGES
  local packages folder
  read -r -d '' -a packages <<<"$1" || true
  folder=$environments/$(cksum <<<"${packages[*]}" | cut -d' ' -f1)
  if [[ ! -e $folder/complete ]]; then
    echo "dev: installing ${packages[*]} from conda-forge" >&2
    rm -rf "$folder"
    "$conda" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "${packages[@]}" >&2 ||
      die "conda-forge could not supply ${packages[*]}"
    touch "$folder/complete"
  fi
  echo "$folder"
}

# Whether the build's tools and libraries are there by other means, such as a cluster's modules.
can_build_already() {
  type cmake ninja "${CXX:-c++}" pkg-config &>/dev/null && pkg-config --exists blosc libzstd zlib libzip jansson
}

need_packages() { # GROUP...
  [[ -z ${ZARR_DEV_CONDA:-} ]] || return 0
  local group package missing=() from_conda="" as_root=(env)
  for group in "$@"; do
    from_conda+=" ${conda_packages[$group]}"
    for package in ${debian_packages[$group]}; do
      # shellcheck disable=SC2016 # the variable is dpkg's
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
  done
  ((${#missing[@]} > 0)) || return 0

  if type apt-get &>/dev/null; then
    ((EUID == 0)) || as_root=(sudo env)
    if ((EUID == 0)) || sudo -n true 2>/dev/null || { [[ -t 0 ]] && type sudo &>/dev/null && sudo -v; }; then
      echo "dev: installing ${missing[*]}" >&2
      "${as_root[@]}" apt-get update -qq >&2 || true # one stale source must not stop the install
      "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
      return
    fi
  fi
  if [[ $* == build ]] && can_build_already; then return; fi
  if [[ -n $conda ]]; then
    local folder live=()
    folder=$(conda_environment "$from_conda")
    [[ $conda == */conda ]] && live=(--no-capture-output)
    ZARR_DEV_CONDA=1 CMAKE_PREFIX_PATH=$folder exec "$conda" run "${live[@]}" --prefix "$folder" "$root/dev" "${arguments[@]}"
  fi
  die "without root, sudo, micromamba or conda I cannot install anything. Please install these Debian packages,
or their equivalents: ${missing[*]}"
}

# Sets python to one with NumPy and pytest, and if possible with the peers that the tests compare with.
find_peers() {
  python=/usr/bin/python3
  export ZARR_TENSORSTORE_PYTHON=
  if [[ -z $conda ]]; then
    echo "dev: without micromamba or conda, the tests against zarr-python and TensorStore are skipped" >&2
    return
  fi
  python=$(conda_environment "$zarr_python_packages")/bin/python
  ZARR_TENSORSTORE_PYTHON=$(conda_environment "$tensorstore_packages")/bin/python
}
