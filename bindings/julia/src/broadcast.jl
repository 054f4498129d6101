# Broadcasting, block by block: from stored arrays, and into them.

using Base.Broadcast: Broadcasted

struct BlockStyle <: Broadcast.AbstractArrayStyle{Any} end

Base.BroadcastStyle(::Type{<:Blockwise}) = BlockStyle()

"The expression with `f` applied to each of its arguments, at any depth."
map_arguments(f, expression::Broadcasted) = Broadcasted(expression.f, map(x -> map_arguments(f, x), expression.args))
map_arguments(f, argument) = f(argument)

"What an argument gives to one block of the result."
restrict(x::Blockwise, ranges) = load(x, own_ranges(x, ranges))
restrict(x::AbstractArray, ranges) = ndims(x) == 0 ? x : view(x, own_ranges(x, ranges)...)
restrict(x::Tuple, ranges) = length(x) == 1 ? x : x[ranges[1]]
restrict(x, ranges) = ndims(x) == 0 ? x : restrict(collect(x), ranges)
restrict(x::Ref, ranges) = x

own_ranges(x::AbstractArray, ranges) = ntuple(d -> size(x, d) == 1 ? (1:1) : ranges[d], ndims(x))

"One block of the result, as an array."
function evaluate(expression::Broadcasted, ranges::Tuple)
    part = map_arguments(x -> restrict(x, ranges), expression)
    # The frame gives the result the block's size, even if all else is scalar. Without an axis it would be a scalar.
    frame = CartesianIndices(isempty(ranges) ? (1,) : map(length, ranges))
    return broadcast((value, _) -> value, part, frame)
end

"The argument whose chunks the blocks follow: the largest that is stored."
function largest(expression::Broadcasted)
    found = filter(!isnothing, Any[largest(argument) for argument in expression.args])
    return isempty(found) ? nothing : argmax(length, found)
end
largest(x) = x isa Blockwise ? x : nothing

function blocks_like(guide::Blockwise, dims::Dims{N}) where {N}
    chunks, before = (Int[get(each, d, default) for d in 1:N] for (each, default) in zip(grain(guide), (1, 0)))
    lengths, shift = block_shape(collect(Int, dims), chunks, before, block_length(guide), false)
    return Blocks{N}(dims, Dims{N}(lengths), Dims{N}(shift))
end

function Base.copy(expression::Broadcasted{BlockStyle})
    dims = map(length, axes(expression))
    parts = blocks_like(largest(expression), dims)
    length(parts) <= 1 && return Broadcast.materialize(map_arguments(in_memory, expression))
    result = nothing
    for ranges in parts
        result = place!(result, dims, evaluate(expression, ranges), ranges)
    end
    return something(result)
end

"Copies an argument if writing one block of `target` could change what it gives to a later one."
function protected(target::AbstractArray, x)
    x isa AbstractArray && x !== target && Base.mightalias(target, x) || return x
    is_same = x isa Stored && target isa Stored && size(x) == size(target) &&
              same_selection(selection_of(x), selection_of(target))
    return is_same ? x : Array(x)
end

function Broadcast.materialize!(::BlockStyle, target, expression::Broadcasted)
    Base.require_one_based_indexing(target)
    Broadcast.check_broadcast_axes(axes(target), expression.args...)
    if expression.f === identity && length(expression.args) == 1
        source = only(expression.args)
        source isa AbstractArray && axes(source) == axes(target) && return assign!(target, source)
        source isa Union{Number,Ref} && return fill!(target, source[])
    end
    guide = target isa Blockwise ? target : largest(expression)
    safe = map_arguments(x -> protected(target, x), expression)
    for ranges in blocks_like(guide, size(target))
        assign!(view(target, ranges...), evaluate(safe, ranges))
    end
    return target
end
