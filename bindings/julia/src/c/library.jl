# Finding and loading the C library, at the first call into it.

const FILE = Sys.isapple() ? "libzarr.1.dylib" : "libzarr.so.1"
const REMEDY = """
    Build and install it from the libzarr sources with
      cmake -B build -DBUILD_TESTING=OFF && cmake --build build && cmake --install build
    or set ZARR_LIBRARY to the path of $FILE."""

const NAMES = Symbol[]
const ADDRESSES = Ptr{Cvoid}[]
const LOADING = ReentrantLock()

mutable struct Flag
    @atomic is_set::Bool
end
const LOADED = Flag(false)

# A system image may hold the state of the process that made it.
__init__() = @atomic LOADED.is_set = false

function candidates()
    chosen = get(ENV, "ZARR_LIBRARY", "")
    isempty(chosen) || return [chosen]  # and nothing else: another copy would hide a mistyped path
    prefixes = [get(ENV, "CONDA_PREFIX", ""), joinpath(homedir(), ".local"), "/usr/local"]
    return [FILE; [joinpath(prefix, "lib", FILE) for prefix in prefixes if !isempty(prefix)]]
end

function find_library()
    failures = ""
    for candidate in candidates()
        try
            # RTLD_NOW, since a symbol that turns out to be missing later would end the process.
            return Libdl.dlopen(candidate, Libdl.RTLD_NOW | Libdl.RTLD_LOCAL)
        catch failure
            failure isa ErrorException || rethrow()
            failures *= "  " * last(split(failure.msg, '\n'; limit=2)) * "\n"
        end
    end
    error("cannot load the C library libzarr:\n", failures, REMEDY)
end

function load()
    @lock LOADING begin
        (@atomic LOADED.is_set) && return
        library = find_library()
        resize!(ADDRESSES, length(NAMES))
        for (index, name) in enumerate(NAMES)
            found = Libdl.dlsym(library, name; throw_error=false)
            isnothing(found) &&
                error(Libdl.dlpath(library), " is too old or not libzarr: it lacks $name.\n", REMEDY)
            ADDRESSES[index] = found
        end
        @atomic LOADED.is_set = true
    end
    return
end

function address(index::Int)
    (@atomic :acquire LOADED.is_set) || load()
    return ADDRESSES[index]
end
