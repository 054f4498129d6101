# The keys of a store, below the level of arrays and groups.

"The bytes of each key, such as `\"temperature/c/0/0\"`."
struct RawKeys <: AbstractDict{String,Bytes}
    store::ZarrStore
end

"""
    keys(store.raw, folder="")

Every key at any depth below `folder`, sorted.
"""
Base.keys(raw::RawKeys, folder::AbstractString="") = get_names(C.zarr_store_list, raw.store.handle, folder)

function Base.get(raw::RawKeys, key::AbstractString, default)
    bytes = if_found(() -> get_bytes(C.zarr_store_get, raw.store.handle, key))
    return isnothing(bytes) ? default : bytes
end

Base.haskey(raw::RawKeys, key::AbstractString) = !isnothing(get(raw, key, nothing))
Base.delete!(raw::RawKeys, key::AbstractString) = (C.zarr_store_erase(raw.store.handle, key); raw)

function Base.setindex!(raw::RawKeys, value::Union{AbstractVector{UInt8},AbstractString}, key::AbstractString)
    bytes = as_bytes(value)
    C.zarr_store_put(raw.store.handle, key, bytes, length(bytes))
    return raw
end

"Dictionaries that list their keys in one call, and fetch each value when it is asked for."
const Listed = Union{RawKeys,Container,ZarrDataset}

Base.get(default::Base.Callable, dictionary::Union{Listed,Attributes}, key) =
    haskey(dictionary, key) ? dictionary[key] : default()

Base.length(listed::Listed) = length(keys(listed))
Base.isempty(listed::Listed) = isempty(keys(listed))

function Base.iterate(listed::Listed, (names, i)=(keys(listed), 1))
    return i > length(names) ? nothing : (eltype(listed)(names[i], listed[names[i]]), (names, i + 1))
end
