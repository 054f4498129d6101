# Declaring datasets.

"""
    ZarrSchema([declared]; file, attrs, codec, keep_bits, format)

Dimensions, coordinates and variables, in any number of groups; a name may be a path. It starts empty, or from the
library's JSON, as text, as a dictionary or in a local `file`. That JSON has the axes in xarray's order.

`codec` and `keep_bits` are defaults for all variables. See [`add_dimension!`](@ref), [`add_axis!`](@ref),
[`add_time!`](@ref), [`add_coordinate!`](@ref), [`add_variable!`](@ref) and [`add_group!`](@ref).
"""
struct ZarrSchema
    handle::Handle{C.zarr_schema}

    function ZarrSchema(declared::Union{Nothing,AbstractString,AbstractDict,NamedTuple}=nothing;
                        file::Union{Nothing,AbstractString}=nothing, format=nothing, settings...)
        isnothing(declared) || isnothing(file) || throw(ArgumentError("a schema takes JSON or a file, not both"))
        start = !isnothing(file) ? out -> C.zarr_schema_from_file(file, out) :
                isnothing(declared) ? C.zarr_schema_new : out -> C.zarr_schema_from_json(json_document(declared), out)
        schema = new(Handle{C.zarr_schema}(start, C.zarr_schema_free))
        isnothing(format) || C.zarr_schema_set_format(schema.handle, format)
        return configure_group(schema, ""; settings...)
    end
end

function configure_group(schema::ZarrSchema, name::String; attrs=nothing, codec=nothing, keep_bits=nothing)
    @nospecialize
    if !isnothing(attrs)
        borrow = handle -> get_value(Ptr{C.zarr_attrs}, C.zarr_schema_attrs, handle, name)
        merge_json!(Attributes(schema.handle, borrow), json_object(attrs))
    end
    isnothing(codec) || C.zarr_schema_set_codec(schema.handle, name, codec)
    isnothing(keep_bits) || C.zarr_schema_set_keep_bits(schema.handle, name, keep_bits)
    return schema
end

function configure_variable(schema::ZarrSchema, name::String, T::Type; values=nothing, chunks=nothing,
                            shards=nothing, missing_value=nothing, fill_value=nothing, attrs=nothing,
                            codec=nothing, keep_bits=nothing)
    @nospecialize
    configure_group(schema, name; attrs, codec, keep_bits)
    set_list(C.zarr_schema_set_chunks, c_lengths, chunks, schema.handle, name)
    set_list(C.zarr_schema_set_shards, c_lengths, shards, schema.handle, name)
    for (set, value) in (C.zarr_schema_set_missing_value => missing_value, C.zarr_schema_set_fill_value => fill_value)
        isnothing(value) && continue
        number = outgoing(T, fill(value))
        set(schema.handle, name, number.type, number)
    end
    isnothing(values) || set_values(schema, name, T, as_array(values))
    return schema
end

function set_values(schema::ZarrSchema, name::String, T::Type, values::AbstractArray)
    if is_textual(values) && !(T <: Ticks && eltype(values) <: Union{AnyDate,AnyPeriod})
        C.zarr_schema_set_strings(schema.handle, name, length(values), as_texts(values))
    else
        # An integer variable may be packed, and then its values are reals.
        numbers = T <: Number ? native_numbers(values) : values
        buffer = outgoing(T <: Number ? eltype(numbers) : T, numbers)
        C.zarr_schema_set_values(schema.handle, name, arguments(buffer)...)
    end
    set_list(C.zarr_schema_set_values_shape, c_lengths, size(values), schema.handle, name)
end

"""
    add_group!(schema, name; attrs, codec, keep_bits)

Declares a group, which sees the dimensions of the groups above it.
"""
function add_group!(schema::ZarrSchema, name::Name; settings...)
    C.zarr_schema_add_group(schema.handle, String(name))
    return configure_group(schema, String(name); settings...)
end

"""
    add_dimension!(schema, name, length; chunk, shard)

Declares a dimension. With the length `Inf` it starts empty, and grows by steps. `chunk` and `shard` are the
lengths of the variables' chunks and shards along it; `chunk=:` takes all of it.
"""
function add_dimension!(schema::ZarrSchema, name::Name, length::Real; chunk=nothing, shard=nothing)
    declared = length == Inf ? C.ZARR_GROWING : c_length(length)
    C.zarr_schema_add_dimension(schema.handle, String(name), declared, c_length(something(chunk, 0)))
    isnothing(shard) || C.zarr_schema_set_shard_length(schema.handle, String(name), c_length(shard))
    return schema
end

function declare(add, schema::ZarrSchema, name::String, type::ElementType, dimensions; settings...)
    data_type, names = type_name(type), c_names(dimensions)
    add(schema.handle, name, C.ZARR_STORED, length(names), names)
    C.zarr_schema_set_data_type(schema.handle, name, data_type)
    return configure_variable(schema, name, element_type(data_type); settings...)
end

"""
    add_variable!(schema, name, T, dimensions=(); settings...)

Declares a data variable, with its dimensions in Julia's order, such as `("lon", "lat", "time")`.

| Setting | |
|:--|:--|
| `attrs` | `scale_factor` and `add_offset` among them pack the variable. |
| `values` | Numbers, strings, dates or periods; only without a growing dimension. |
| `chunks`, `shards`, `codec` | As for [`create_array`](@ref). |
| `keep_bits` | Bits of the mantissa, for lossy compression. |
| `missing_value` | The stored value that reads as NaN. |
| `fill_value` | What unwritten elements hold. |
"""
add_variable!(schema::ZarrSchema, name::Name, type::ElementType, dimensions=(); settings...) =
    declare(C.zarr_schema_add_variable, schema, String(name), type, dimensions; settings...)

"""
    add_coordinate!(schema, name, T, [dimensions]; settings...)

Declares a coordinate: by default the labels of the dimension with its name. The settings are those of
[`add_variable!`](@ref).
"""
add_coordinate!(schema::ZarrSchema, name::Name, type::ElementType, dimensions=basename(String(name)); settings...) =
    declare(C.zarr_schema_add_coordinate, schema, String(name), type, dimensions; settings...)

"""
    add_axis!(schema, name, labels; chunk, shard, settings...)

Declares a dimension and its coordinate, with the type and length of `labels`.
"""
function add_axis!(schema::ZarrSchema, name::Name, labels::AbstractVector; chunk=nothing, shard=nothing, settings...)
    type = type_name(eltype(labels))
    add_dimension!(schema, name, length(labels); chunk, shard)
    return add_coordinate!(schema, name, type; values=labels, settings...)
end

"""
    add_time!(schema, dimension, units, calendar="standard"; settings...)

Declares the `Float64` coordinate of a dimension as CF time, with units such as `"days since 1850-01-01"`.
"""
function add_time!(schema::ZarrSchema, dimension::Name, units::AbstractString, calendar::AbstractString="standard";
                   settings...)
    C.zarr_schema_add_time(schema.handle, String(dimension), units, calendar)
    return configure_variable(schema, String(dimension), Float64; settings...)
end
