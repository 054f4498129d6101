# Cutting an array into blocks that fit in memory, and iterating over its elements through them.

"The index ranges of each block. The first along a dimension is shorter by `shift`, to end where a chunk does."
struct Blocks{N} <: AbstractArray{NTuple{N,UnitRange{Int}},N}
    dims::Dims{N}
    lengths::Dims{N}
    shift::Dims{N}
end

Base.size(blocks::Blocks) =
    map((n, length, shift) -> n == 0 ? 0 : cld(n + shift, length), blocks.dims, blocks.lengths, blocks.shift)

function Base.getindex(blocks::Blocks{N}, index::Vararg{Int,N}) where {N}
    return map(index, blocks.dims, blocks.lengths, blocks.shift) do i, n, length, shift
        max(1, (i - 1) * length - shift + 1):min(n, i * length - shift)
    end
end

"""
Blocks of whole chunks, so that each chunk is decoded once. With `in_order`, blocks whose elements follow each
other as Julia iterates, even if that cuts through chunks.
"""
function blocks(x::Blockwise{T,N}; in_order::Bool=false) where {T,N}
    lengths, shift = block_shape(dims_of(x), grain(x)..., block_length(x), in_order)
    return Blocks{N}(size(x), Dims{N}(lengths), Dims{N}(shift))
end

function block_shape(dims::Vector{Int}, chunks::Vector{Int}, before::Vector{Int}, room::Int, in_order::Bool)
    lengths = in_order ? ones(Int, length(dims)) : clamp.(dims, 1, chunks)
    shift, is_full = zero(dims), false
    for d in eachindex(dims)
        fits = is_full ? lengths[d] : max(lengths[d], room ÷ (prod(lengths) ÷ lengths[d]))
        if fits >= dims[d]
            lengths[d] = max(dims[d], 1)
        else
            is_full = true
            lengths[d] = fits < chunks[d] ? fits : fits - fits % chunks[d]
            shift[d] = fits < chunks[d] ? 0 : before[d]
        end
    end
    return lengths, shift
end

"How many elements a block may have. A string is taken to need 64 bytes."
function block_length(x::Stored{T}) where {T}
    bytes = T <: Stringlike ? 64 : max(1, sizeof(T))
    if x isa ZarrView && isnothing(view_axes(x.selection, dims_of(x)))
        bytes += 4 * sizeof(Int) * ndims(parent(x))  # it is read as points, whose coordinates are copied
    end
    return max(1, parent(x).store.block_bytes ÷ bytes)
end

"For each dimension, the length of a chunk, and how much of the first chunk lies before the first element."
function grain(array::ZarrArray{T,N}) where {T,N}
    dims, grid = size(array), size(chunk_indices(array))
    typical(lengths) = Int[lengths[d] > 0 ? lengths[d] : max(1, cld(dims[d], max(1, grid[d]))) for d in 1:N]
    chunks = typical(get_dims(Val(N), C.zarr_array_chunks, array.handle))
    shards = get_dims(Val(N), C.zarr_array_shards, array.handle)
    # Writing part of a shard copies the rest, so whole ones are better where they fit.
    takes_shards = any(!=(0), shards) && prod(float, min.(typical(shards), dims)) <= block_length(array)
    return takes_shards ? typical(shards) : chunks, zeros(Int, N)
end

function grain(view::ZarrView{T,N}) where {T,N}
    chunks, before = ones(Int, N), zeros(Int, N)
    matches, (stored, _) = view_axes(view.selection, dims_of(view)), grain(view.array)
    for (d, axis) in enumerate(something(matches, Int[]))
        axis == 0 && continue
        positions = view.selection.axes[axis]
        chunks[d] = positions isa Vector ? stored[axis] : cld(stored[axis], abs(step(positions)))
        positions isa StepRange && step(positions) == 1 && (before[d] = (first(positions) - 1) % chunks[d])
    end
    return chunks, before
end

"The elements of one block, as an `Array`."
load(x::Blockwise, ranges::Tuple) = x[ranges...]
load(x::Blockwise{T,0}, ::Tuple{}) where {T} = Array(x)

"The same elements in the same order, in the shape that is cheapest to read."
unreshaped(x::Blockwise) = x
unreshaped(view::ZarrView) = reshape(view, Tuple(counts(view.selection)))

"The elements of the block at `index`. It never changes, and is mutable only to be passed as one pointer."
mutable struct Cursor{T}
    const source::Blockwise{T}
    const blocks::Blocks
    const index::Int
    const values::Vector{T}
end

Cursor(source::Blockwise{T}, blocks::Blocks, index::Int) where {T} =
    Cursor{T}(source, blocks, index, index > length(blocks) ? T[] : vec(load(source, blocks[index])))

@noinline function first_block(x::Blockwise{T})::Cursor{T} where {T}
    source = unreshaped(x)
    return Cursor(source, blocks(source; in_order=true), 1)
end

@noinline next_block(cursor::Cursor{T}) where {T} = Cursor(cursor.source, cursor.blocks, cursor.index + 1)::Cursor{T}

@inline function Base.iterate(x::Blockwise, (cursor, i)=(first_block(x), 1))
    if i > length(cursor.values)
        cursor, i = next_block(cursor), 1
    end
    return isempty(cursor.values) ? nothing : (cursor.values[i], (cursor, i + 1))
end

# findmax, argmin and the like go through `pairs`, which would index each element.
const BlockwisePairs = Base.Pairs{<:Any,<:Any,<:Any,<:Blockwise}

Base.iterate(pairs::BlockwisePairs) = next_pair(zip(keys(pairs), values(pairs)))
@inline Base.iterate(::BlockwisePairs, state) = next_pair(state...)

@inline function next_pair(zipped, state...)
    next = iterate(zipped, state...)
    return isnothing(next) ? nothing : (Pair(next[1]...), (zipped, next[2]))
end
