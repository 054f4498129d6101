# Moving selected elements between an array and memory, in one call.

function with_selection(f, selection::Selection)
    N = selection isa Product ? length(selection.axes) : size(selection.coordinates, 1)
    return temporary(C.zarr_selection, C.zarr_selection_new, C.zarr_selection_free, N) do handle
        set_selection(handle, selection)
        f(handle)
    end
end

function set_selection(handle::Ptr, selection::Product)
    for (dim, positions) in enumerate(selection.axes)
        axis = c_axis(dim, length(selection.axes))
        if positions isa Vector
            C.zarr_selection_set_indices(handle, axis, length(positions), positions .- 1)
        else
            C.zarr_selection_set_range(handle, axis, first(positions) - 1, length(positions), step(positions))
        end
    end
end

function set_selection(handle::Ptr, selection::Points)
    coordinates = selection.coordinates[end:-1:1, :]
    C.zarr_selection_set_points(handle, size(coordinates, 2), coordinates .-= 1)
end

function transfer(call, array::Handle{C.zarr_array}, selection::Selection, buffer::Buffer)
    with_selection(selection) do handle
        buffer.is_dense ||
            C.zarr_selection_set_memory_strides(handle, length(buffer.strides), buffer.strides, buffer.offset)
        call(array, handle, arguments(buffer)...)
    end
end

"Reads into `out`, which has as many elements as are selected."
function read_selection!(out::AbstractArray, array::ZarrArray{T}, selection::Selection) where {T}
    if T <: Stringlike
        with_selection(handle -> receive_strings!(out, T, C.zarr_array_read_strings, array.handle, handle), selection)
    else
        receive!(out, T, counts(selection)) do buffer
            transfer(C.zarr_array_read_selection, array.handle, selection, buffer)
        end
    end
    return out
end

"Writes `values`, of which there are as many as are selected."
function write_selection!(array::ZarrArray{T}, selection::Selection, values::AbstractArray) where {T}
    if T <: Stringlike
        packed = pack_strings(T, values)
        with_selection(handle -> C.zarr_array_write_strings(array.handle, handle, packed...), selection)
    else
        transfer(C.zarr_array_write_selection, array.handle, selection, outgoing(T, values, counts(selection)))
    end
    return
end

"Writes one value of fixed width to all that is selected."
function fill_selection!(array::ZarrArray{T}, selection::Selection, value) where {T}
    one, dims = outgoing(T, fill(value)), counts(selection)
    repeated = Buffer(one, one.type, one.pointer, one.bytes, dims, zero(dims))
    transfer(C.zarr_array_write_selection, array.handle, selection, repeated)
    return
end
