# Creating arrays: from keywords to a zarr_builder.

"A type, or its name in the library, such as `\"U8\"` or `\"bfloat16\"`."
const ElementType = Union{Type,AbstractString}

# For a fill value that is not given, since `nothing` records none.
struct Default end

"""
    create_array([f], parent, path, T, dims...; settings...) -> ZarrArray
    create_array([f], parent, path, values; settings...)
    create_array([f], parent, path; metadata)

Creates an array and the groups above it: one of unwritten elements, one with `values`, or one from a `zarr.json`
or `.zarray` document, as text or as a dictionary. `T` is a type, or a name such as `"U8"`.

| Setting | |
|:--|:--|
| `chunks`, `shards` | A length for each dimension; `:` takes all of it. |
| `chunk_lengths` | For a rectilinear grid, such as `Dict(3 => [31, 28, 31])`. |
| `codec` | Such as `"zstd:3"`. |
| `fill_value` | What unwritten elements hold; `nothing` records none. |
| `dimension_names` | In Julia's order. |
| `attrs` | A dictionary or a named tuple. |
| `format`, `key_style` | 2 or 3; the key of the first chunk, such as `"0.0"`. |
| `exist_ok` | Opens an array of this type and rank if one is there. Not with `values`. |
"""
function create_array(parent::Container, path::Name, type::ElementType, dims::Tuple{Vararg{Integer}};
                      exist_ok::Bool=false, settings...)
    create = exist_ok ? C.zarr_array_open_or_create : C.zarr_array_create
    return with_builder(dims) do builder
        configure(builder, type_name(type), length(dims); settings...)
        array_from(create, parent, path, builder)
    end
end

create_array(parent::Container, path::Name, type::ElementType, dims::Integer...; settings...) =
    create_array(parent, path, type, dims; settings...)

function create_array(parent::Container, path::Name, values::AbstractArray; settings...)
    get(settings, :exist_ok, false) && throw(ArgumentError("exist_ok cannot be combined with values"))
    type = values isa Stored ? Base.parent(values).data_type : eltype(values)
    return assign!(create_array(parent, path, type, size(values); settings...), values)
end

create_array(parent::Container, path::Name; metadata) =
    array_from(C.zarr_array_create_json, parent, path, json_document(metadata))

function with_builder(f, dims)
    shape = c_lengths(dims)
    return temporary(f, C.zarr_builder, C.zarr_builder_new, C.zarr_builder_free, C.ZARR_STORED, length(shape), shape)
end

"Calls `set(arguments..., count, list)`, unless nothing was given."
function set_list(set, to_list, given, arguments...)
    isnothing(given) && return
    list = to_list(given)
    set(arguments..., length(list), list)
    return
end

function configure(builder, type::String, rank::Int; chunks=nothing, shards=nothing, chunk_lengths=nothing,
                   codec=nothing, fill_value=Default(), dimension_names=nothing, attrs=nothing, format=nothing,
                   key_style=nothing)
    @nospecialize
    C.zarr_builder_set_data_type(builder, type)
    set_list(C.zarr_builder_set_chunks, c_lengths, chunks, builder)
    set_list(C.zarr_builder_set_shards, c_lengths, shards, builder)
    set_list(C.zarr_builder_set_dimension_names, c_names, dimension_names, builder)
    for (dim, lengths) in (chunk_lengths isa Pair ? (chunk_lengths,) : something(chunk_lengths, ()))
        C.zarr_builder_set_chunk_lengths(builder, c_axis(dim, rank), length(lengths), collect(Int64, lengths))
    end
    isnothing(codec) || C.zarr_builder_set_codec(builder, codec)
    isnothing(attrs) || C.zarr_builder_set_attrs_json(builder, json_object(attrs))
    isnothing(format) || C.zarr_builder_set_format(builder, format)
    isnothing(key_style) || C.zarr_builder_set_key_style(builder, key_style)
    if isnothing(fill_value)
        C.zarr_builder_set_fill_value(builder, C.ZARR_STORED, C_NULL, 0)
    elseif !(fill_value isa Default)
        set_fill_value(builder, element_type(type), fill_value)
    end
    return
end

set_fill_value(builder, T::Type, value) =
    C.zarr_builder_set_fill_value(builder, arguments(outgoing(T, fill(value)))...)

function set_fill_value(builder, T::Type{<:Stringlike}, value)
    _, _, data = pack_strings(T, fill(value))
    C.zarr_builder_set_fill_value(builder, T === String ? C.ZARR_STRING : C.ZARR_BYTES, data, length(data))
end
