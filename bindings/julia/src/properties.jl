# What `object.name` gives. Each property asks the library, so none is ever out of date.

function lengths_property(call, array::ZarrArray{T,N}) where {T,N}
    return map(n -> n > 0 ? n : nothing, get_dims(Val(N), call, array.handle))
end

function shards(array::ZarrArray{T,N}) where {T,N}
    is_sharded = any(!=(0), get_dims(Val(N), C.zarr_array_shards, array.handle))
    return is_sharded ? lengths_property(C.zarr_array_shards, array) : nothing
end

function dimension_names(array::ZarrArray)
    names = reverse!(get_names(C.zarr_array_dimension_names, array.handle))
    return Tuple(isempty(name) ? nothing : name for name in names)
end

stored_bytes(array::ZarrArray) = get_value(Int64, C.zarr_array_storage, array.handle, C_NULL)

dimensions(dataset::ZarrDataset) =
    Dict(name => dimension(dataset, name) for name in get_names(C.zarr_dataset_dimensions, dataset.handle))

const PROPERTIES = [
    ZarrStore => (attrs=store -> store[""].attrs, raw=RawKeys),
    ZarrGroup => (
        attrs=group -> Attributes(group.handle, C.zarr_group_attrs),
        format=group -> Int(get_value(Int32, C.zarr_group_format, group.handle)),
    ),
    ZarrArray => (;
        attrs=array -> Attributes(array.handle, C.zarr_array_attrs),
        chunks=array -> lengths_property(C.zarr_array_chunks, array),
        codec=array -> get_text(C.zarr_array_codec, array.handle),
        data_type=array -> get_text(C.zarr_array_data_type, array.handle),
        dimension_names,
        fill_value,
        format=array -> Int(get_value(Int32, C.zarr_array_format, array.handle)),
        metadata=array -> parse_json(get_text(C.zarr_array_metadata_json, array.handle)),
        shards,
        stored_bytes,
    ),
    ZarrDataset => (;
        attrs=dataset -> Attributes(dataset.handle, C.zarr_dataset_attrs),
        checkpoints=dataset -> get_names(C.zarr_dataset_checkpoints, dataset.handle),
        coordinates=dataset -> get_names(C.zarr_dataset_coordinates, dataset.handle),
        dimensions,
        lost_steps=dataset -> get_value(Int64, C.zarr_dataset_lost_steps, dataset.handle),
        steps=dataset -> get_value(Int64, C.zarr_dataset_steps, dataset.handle),
        variables=dataset -> get_names(C.zarr_dataset_variables, dataset.handle),
    ),
    ZarrRagged => (attrs=ragged -> Attributes(ragged.handle, C.zarr_ragged_attrs),),
]

for (T, getters) in PROPERTIES
    # A chain of comparisons, of which the compiler keeps one branch for a literal name.
    body = foldr(collect(pairs(getters)); init=:(getfield(object, name))) do (key, getter), otherwise
        :(name === $(QuoteNode(key)) ? $getter(object) : $otherwise)
    end
    names = T <: Node ? (keys(getters)..., :path) : keys(getters)
    @eval @inline Base.getproperty(object::$T, name::Symbol) = $body
    @eval Base.propertynames(::$T, private::Bool=false) = private ? Tuple(union($names, fieldnames($T))) : $names
end
