# One stored chunk at a time. In a sharded array, a stored chunk is a shard.

"A chunk's index in the grid, from 1 and in Julia's order, or its key, such as `\"c/1/0\"`."
const Chunk = Union{CartesianIndex,Tuple{Vararg{Integer}},Integer,AbstractString}

"The `CartesianIndices` of an array's chunks, stored or not."
chunk_indices(array::ZarrArray{T,N}) where {T,N} =
    CartesianIndices(get_dims(Val(N), C.zarr_array_grid_shape, array.handle))

"The keys of the chunks that are stored, in the order of the grid."
stored_chunks(array::ZarrArray) = get_names(C.zarr_array_stored_chunks, array.handle)

"""
    chunk_index(array, key) -> CartesianIndex

The index of a chunk, from its key in any spelling. Keys count from 0, with the axes reversed.
"""
chunk_index(array::ZarrArray{T,N}, key::AbstractString) where {T,N} =
    CartesianIndex(get_dims(Val(N), C.zarr_array_chunk_index, array.handle, key) .+ 1)

"The first three arguments of a call about one chunk."
function locate(array::ZarrArray{T,N}, chunk::Chunk) where {T,N}
    index = chunk isa AbstractString ? chunk_index(array, chunk) : CartesianIndex(chunk)
    grid = chunk_indices(array)
    length(index) == N && index in grid || throw(BoundsError(grid, Tuple(index)))
    return array.handle, N, reverse!(Int64[i - 1 for i in Tuple(index)])
end

"""
    chunk_key(array, chunk) -> String

The key of a chunk, as this array spells it. Here and below, `chunk` is an index in [`chunk_indices`](@ref), as a
`CartesianIndex` or a tuple, or a key.
"""
chunk_key(array::ZarrArray, chunk::Chunk) = get_text(C.zarr_array_chunk_key, locate(array, chunk)...)

function chunk_box(array::ZarrArray{T,N}, chunk::Chunk) where {T,N}
    start, shape = Vector{Int64}(undef, N), Vector{Int64}(undef, N)
    C.zarr_array_chunk_box(locate(array, chunk)..., start, shape)
    return Dims{N}(reverse!(start)), Dims{N}(reverse!(shape))
end

"""
    chunk_ranges(array, chunk)

The indices of the array's elements that lie in a chunk, as a range for each dimension.
"""
chunk_ranges(array::ZarrArray, chunk::Chunk) =
    map((start, length, n) -> start+1:min(start + length, n), chunk_box(array, chunk)..., size(array))

"""
    read_chunk(array, chunk) -> Array

The elements of a chunk. It has its full size, even where it passes the array's edge.
"""
function read_chunk(array::ZarrArray{T}, chunk::Chunk) where {T}
    out, at = Array{T}(undef, chunk_box(array, chunk)[2]), locate(array, chunk)
    T <: Stringlike && return receive_strings!(out, T, C.zarr_array_read_chunk_strings, at...)
    return receive!(buffer -> C.zarr_array_read_chunk(at..., arguments(buffer)...), out, T)
end

"""
    write_chunk!(array, chunk, values)

Replaces the elements of a chunk by `values` of its full size.
"""
function write_chunk!(array::ZarrArray{T}, chunk::Chunk, values::AbstractArray) where {T}
    check_fit(size(values), chunk_box(array, chunk)[2])
    if T <: Stringlike
        C.zarr_array_write_chunk_strings(locate(array, chunk)..., pack_strings(T, values)...)
    else
        C.zarr_array_write_chunk(locate(array, chunk)..., arguments(outgoing(T, values))...)
    end
    return array
end

"""
    read_encoded(array, chunk) -> Vector{UInt8}

The stored bytes of a chunk, whatever the codec.
"""
read_encoded(array::ZarrArray, chunk::Chunk) = get_bytes(C.zarr_array_read_encoded, locate(array, chunk)...)

"""
    write_encoded!(array, chunk, bytes)

Replaces the stored bytes of a chunk, without checking them.
"""
function write_encoded!(array::ZarrArray, chunk::Chunk, bytes::AbstractVector{UInt8})
    C.zarr_array_write_encoded(locate(array, chunk)..., as_bytes(bytes), length(bytes))
    return array
end
