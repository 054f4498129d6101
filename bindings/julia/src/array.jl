# Opening arrays, and changing their size.

function ZarrArray(handle::Handle{C.zarr_array}, store::ZarrStore, path::String)
    T = element_type(get_text(C.zarr_array_data_type, handle))
    return ZarrArray{T,Int(get_value(Int32, C.zarr_array_rank, handle))}(handle, store, path)
end

# Only the store tells the type. Hiding what little is known saves compiling callers for every possible array.
array_from(open, arguments...) =
    invokelatest(ZarrArray, open_node(C.zarr_array, open, C.zarr_array_close, arguments...)...)

"""
    open_array([f], parent, path="") -> ZarrArray

Opens a node that must be an array. `parent` is a store or a group.
"""
open_array(parent::Container, path::Name="") = array_from(C.zarr_array_open, parent, path)

# Never kept, since any handle in this process may change it.
Base.size(array::ZarrArray{T,N}) where {T,N} = get_dims(Val(N), C.zarr_array_shape, array.handle)

"""
    flush(array::ZarrArray)

Stores the array's values that wait in the write buffer, and touches no metadata.
"""
Base.flush(array::ZarrArray) = C.zarr_array_flush(array.handle)

"""
    resize!(array::ZarrArray, dims...)

Changes the size. What is cut off is erased, and what is added holds the fill value.
"""
function Base.resize!(array::ZarrArray, dims::Tuple{Vararg{Integer}})
    C.zarr_array_resize(array.handle, length(dims), c_lengths(dims))
    return array
end

Base.resize!(array::ZarrArray, dims::Integer...) = resize!(array, dims)

"""
    append!(array::ZarrArray, values; dims=ndims(array))

Adds `values` at the end of a dimension. Values without that dimension add one position.
"""
Base.append!(array::ZarrArray, values; dims::Integer=ndims(array)) = append_along!(array, values, dims)
Base.append!(array::ZarrArray{T,1}, values; dims::Integer=1) where {T} = append_along!(array, values, dims)

append_along!(array::ZarrArray, values, dim) = append_along!(array, collect(values), dim)

function append_along!(array::ZarrArray{T,N}, values::AbstractArray, dim) where {T,N}
    axis, counts, dims = c_axis(dim, N), dims_of(values), dims_of(array)
    length(counts) == N - 1 && insert!(counts, dim, 1)
    length(counts) == N && all(d -> d == dim || counts[d] == dims[d], 1:N) || throw(DimensionMismatch(
        "cannot append values of size $(size(values)) to an array of size $(size(array)) along dimension $dim"))
    if T <: Stringlike
        C.zarr_array_append_strings(array.handle, axis, counts[dim], pack_strings(T, values)...)
    else
        buffer = outgoing(T, values, counts)
        layout = N, buffer.strides, buffer.offset
        C.zarr_array_append_strided(array.handle, axis, counts[dim], layout..., arguments(buffer)...)
    end
    return array
end

Base.push!(array::ZarrArray{T,1}, value) where {T} = append!(array, [value])

function fill_value(array::ZarrArray{T}) where {T}
    get_value(Int32, C.zarr_array_has_fill_value, array.handle) == 0 && return nothing
    out = Array{T}(undef)
    T <: Stringlike && return receive_strings!(out, T, C.zarr_array_fill_string, array.handle)[]
    return receive!(buffer -> C.zarr_array_fill_value(array.handle, arguments(buffer)...), out, T)[]
end

function TimeUnits(array::ZarrArray)
    units = get(array.attrs, "units", nothing)
    units isa String || throw(ArgumentError("$(repr(array.path)) has no attribute \"units\""))
    return TimeUnits(units, get(array.attrs, "calendar", "standard"))
end
