# The attributes of a node, as a dictionary.

"JSON values by name. Each change is stored at once, and a value that was read is a copy."
struct Attributes <: AbstractDict{String,Any}
    handle::Borrowed{C.zarr_attrs}
end

Attributes(owner::Handle, borrow) = Attributes(Borrowed(owner, borrow(owner)))

members(attrs::Attributes) = parse_members(get_text(C.zarr_attrs_get_json, attrs.handle, C_NULL))

Base.length(attrs::Attributes) = length(members(attrs))

function Base.iterate(attrs::Attributes, (pairs, i)=(members(attrs), 1))
    return i > length(pairs) ? nothing : (pairs[i], (pairs, i + 1))
end

function Base.get(attrs::Attributes, key, default)
    key isa Name || return default
    name = String(key)
    # A C string cannot hold every key that JSON can.
    isvalid(name) && !('\0' in name) || return get(Dict(members(attrs)), name, default)
    text = if_found(() -> get_text(C.zarr_attrs_get_json, attrs.handle, name))
    return isnothing(text) ? default : parse_json(text)
end

function Base.pop!(attrs::Attributes, key, default...)
    haskey(attrs, key) || return isempty(default) ? throw(KeyError(key)) : only(default)
    value = attrs[key]
    delete!(attrs, key)
    return value
end

Base.setindex!(attrs::Attributes, value, key::Name) = merge!(attrs, Dict{String,Any}(String(key) => value))
Base.delete!(attrs::Attributes, key::Name) = (C.zarr_attrs_erase(attrs.handle, String(key)); attrs)
Base.empty!(attrs::Attributes) = (C.zarr_attrs_set_json(attrs.handle, C_NULL, "{}"); attrs)
Base.copy(attrs::Attributes) = Dict{String,Any}(members(attrs))

Base.merge!(attrs::Attributes, other::AbstractDict) = merge_json!(attrs, json(other))
Base.merge!(attrs::Attributes, other::NamedTuple) = merge_json!(attrs, json(other))
merge_json!(attrs::Attributes, object::String) = (C.zarr_attrs_merge_json(attrs.handle, object); attrs)
