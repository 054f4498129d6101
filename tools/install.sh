# shellcheck shell=bash disable=SC2154,SC2034 # ./dev sets root and arguments, and reads python
# Installs what ./dev needs: from Debian where it may, and otherwise from conda-forge.

declare -A debian_packages=(
  [build]="g++ gfortran make cmake ninja-build pkg-config libblosc-dev libzstd-dev zlib1g-dev libzip-dev libjansson-dev
           libdeflate-dev libisal-dev liblz4-dev libbz2-dev liblzma-dev libcurl4-openssl-dev libssl-dev libpugixml-dev
           libcairo2-dev fonts-dejavu-core libnetcdf-dev libzfp-dev"
  [test]="libgtest-dev libgmock-dev ccache locales python3-numpy python3-pytest openssl netcdf-bin git clang
          libclang-rt-dev abigail-tools groff-base python3-zfpy"
  [netcdf]="nco cdo libnetcdff-dev"
  [mpi]="libmpich-dev mpich"
  [hdf5]="libhdf5-mpich-dev"
  [bench]="netcdf-bin"
  [coverage]="gcovr"
  [package]="dpkg-dev file git"
  [lint]="clang-format clang-tidy shellcheck"
)
declare -A conda_packages=(
  [build]="c-compiler cxx-compiler fortran-compiler make cmake ninja pkg-config blosc zstd zlib libzip jansson libdeflate isa-l
           lz4-c bzip2 liblzma-devel libcurl openssl pugixml cairo freetype expat libnetcdf zfp"
  [test]="gtest gmock git groff clang clangxx compiler-rt"
  [netcdf]="nco cdo netcdf-fortran"
  [mpi]="mpich"
  [hdf5]="hdf5=*=mpi_mpich*"
  [bench]="libnetcdf"
  [coverage]="gcovr"
  [package]="git"
  [lint]="clang-format=14 clang-tools=14 shellcheck"
)
zarr_python_packages="python=3.13 zarr=3.4 numcodecs xarray cftime awkward s3fs ml_dtypes dask-core pip setuptools pytest
                      netcdf4 ruff=0.16 mypy"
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
  find_servers
  if [[ -z $conda ]]; then
    echo "dev: without micromamba or conda, the tests against zarr-python and TensorStore are skipped" >&2
    return
  fi
  python=$(conda_environment "$zarr_python_packages")/bin/python
  ZARR_TENSORSTORE_PYTHON=$(conda_environment "$tensorstore_packages")/bin/python
}

# Exports where conda-forge's netCDF is, after find_peers. The newest comes with Python's netCDF4.
find_netcdf_tools() {
  export ZARR_NEWEST_NETCDF='' ZARR_NETCDF_TOOLS=''
  [[ -n $conda ]] || return 0
  ZARR_NEWEST_NETCDF=${python%/bin/python}
  ZARR_NETCDF_TOOLS=$(conda_environment "cdo nco")
}

# Sets where a second MPI is, with a parallel libnetcdf. Debian's Open MPI would become every build's default.
find_open_mpi() {
  [[ -z $conda ]] || ZARR_OPEN_MPI=$(conda_environment "openmpi=5 libnetcdf=*=mpi_openmpi*")
}

# Prints the path of Debian's nginx. It is unpacked, since installing it would start a public web server.
debian_nginx() {
  local folder=$environments/nginx
  if [[ ! -x $folder/usr/sbin/nginx ]]; then
    type apt-get &>/dev/null || return 1
    echo "dev: unpacking nginx" >&2
    mkdir -p "$folder"
    (cd "$folder" && { apt-get download -qq nginx || { apt-get update -qq && apt-get download -qq nginx; }; } &&
      dpkg-deb --extract nginx_*.deb . && rm nginx_*.deb) >&2 || return 1
  fi
  "$folder/usr/sbin/nginx" -v 2>/dev/null && echo "$folder/usr/sbin/nginx"
}

# Prints a folder with Azurite and a link to its Node.js, which comes from conda-forge unless a new enough one is here.
npm_azurite() {
  local version=3.35.0 folder node
  folder=$environments/azurite-$version
  if [[ ! -e $folder/node || ! -e $folder/complete ]]; then
    if type npm &>/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)' 2>/dev/null; then
      node=$(command -v node)
    else
      [[ -n $conda ]] || return 1
      node=$(conda_environment "nodejs=22")/bin/node || return 1
    fi
    echo "dev: installing Azurite from npm" >&2
    mkdir -p "$folder"
    PATH=$(dirname "$node"):$PATH npm install --prefix "$folder" --silent --no-audit --no-fund --ignore-scripts \
      "azurite@$version" >&2 || return 1
    ln -sf "$node" "$folder/node"
    touch "$folder/complete"
  fi
  echo "$folder"
}

# Exports where the servers for the remote stores are. The tests of one that is missing are skipped.
find_servers() {
  export ZARR_MINIO='' ZARR_NGINX ZARR_AZURITE
  [[ -z $conda ]] || ZARR_MINIO=$(conda_environment minio-server)/bin/minio
  ZARR_NGINX=$(PATH=$PATH:/usr/sbin command -v nginx || debian_nginx || true)
  ZARR_AZURITE=$(npm_azurite || true)
}

# Exports the tools of the bindings. The tests of one that is missing are skipped.
find_languages() {
  export ZARR_JULIA ZARR_CARGO
  ZARR_JULIA=$(command -v julia || true)
  # conda-forge's, even beside another: it is the one that the binding is known to work with.
  [[ -z $conda ]] || ZARR_JULIA=$(conda_environment julia=1.12)/bin/julia
  has_rust || [[ -z $conda ]] || PATH=$(conda_environment "rust>=1.85")/bin:$PATH
  ZARR_CARGO=$(if has_rust; then command -v cargo; fi)
}

has_rust() {
  { cargo clippy --version && cargo fmt --version; } &>/dev/null && (($(cargo --version | cut -d. -f2) >= 85))
}
