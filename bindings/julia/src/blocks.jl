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
block_length(x::Stored{T}) where {T} =
    max(1, parent(x).store.block_bytes ÷ (T <: Stringlike ? 64 : max(1, sizeof(T))))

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

"Where an iteration is: the elements of the block at `index`."
struct Cursor{T,N}
    blocks::Blocks{N}
    index::Int
    values::Vector{T}
end

function first_of_block(x::Blockwise{T,N}, blocks::Blocks{N}, index::Int) where {T,N}
    index > length(blocks) && return nothing
    values::Vector{T} = vec(load(x, blocks[index]))
    return values[1], (Cursor{T,N}(blocks, index, values), 2)
end

Base.iterate(x::Blockwise) = first_of_block(x, blocks(x; in_order=true), 1)

@inline function Base.iterate(x::Blockwise, (cursor, i)::Tuple{Cursor,Int})
    i <= length(cursor.values) && return cursor.values[i], (cursor, i + 1)
    return first_of_block(x, cursor.blocks, cursor.index + 1)
end

# findmax, argmin and the like go through `pairs`, which would index each element.
const BlockwisePairs = Base.Pairs{<:Any,<:Any,<:Any,<:Blockwise}

Base.iterate(pairs::BlockwisePairs) = next_pair(zip(keys(pairs), values(pairs)))
Base.iterate(::BlockwisePairs, state) = next_pair(state...)

function next_pair(zipped, state...)
    next = iterate(zipped, state...)
    return isnothing(next) ? nothing : (Pair(next[1]...), (zipped, next[2]))
end
