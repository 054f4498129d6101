# Reductions, block by block. `sum`, `maximum`, `extrema`, `count` and the like come here.

const COMMUTATIVE = (+, Base.add_sum, max, min, Base._extrema_rf, &, |)

"`reduce` keeps the order of the elements, so only these operators may take them chunk by chunk."
blocks_for(op, x::Blockwise) = blocks(x; in_order=!any(known -> known === op, COMMUTATIVE))

function Base.mapreduce(f, op, x::Blockwise; dims=:, init...)
    source = dims isa Colon ? unreshaped(x) : x
    parts = blocks_for(op, source)
    length(parts) <= 1 && return mapreduce(f, op, Array(x); dims, init...)
    return dims isa Colon ? reduce_all(f, op, source, parts; init...) : reduce_along(f, op, x, parts, dims; init...)
end

function reduce_all(f, op, x::Blockwise, parts::Blocks; init...)
    result = mapreduce(f, op, load(x, first(parts)); init...)
    for ranges in Iterators.drop(parts, 1)
        values = load(x, ranges)
        # With `init` this is a fold, whose operator need not take two results.
        result = isempty(init) ? op(result, mapreduce(f, op, values)) : mapreduce(f, op, values; init=result)
    end
    return result
end

function reduce_along(f, op, x::Blockwise{T,N}, parts::Blocks, dims; init...) where {T,N}
    result = nothing
    for ranges in parts
        values, target = load(x, ranges), ntuple(d -> d in dims ? (1:1) : ranges[d], N)
        if all(d -> !(d in dims) || first(ranges[d]) == 1, 1:N)
            part = mapreduce(f, op, values; dims, init...)
            result = place!(result, ntuple(d -> d in dims ? 1 : size(x, d), N), part, target)
        else
            Base.mapreducedim!(f, op, view(result, target...), values)
        end
    end
    return something(result)
end

"Puts a block into a result of size `dims`, which is made for the first block and widened as needed."
function place!(result, dims::Dims, part::AbstractArray, ranges::Tuple)
    if isnothing(result)
        result = similar(part, dims)
    elseif !(eltype(part) <: eltype(result))
        wider = Array{Base.promote_typejoin(eltype(result), eltype(part))}(undef, dims)
        for i in eachindex(result)
            isassigned(result, i) && (wider[i] = result[i])
        end
        result = wider
    end
    result[ranges...] = part
    return result
end

# For sum! and its like.
function Base.mapreducedim!(f, op, result::AbstractArray, x::Blockwise{T,N}) where {T,N}
    Base.check_reducedims(result, x)
    for ranges in blocks_for(op, x)
        target = ntuple(d -> size(result, d) == 1 ? (1:1) : ranges[d], N)
        Base.mapreducedim!(f, op, view(result, target...), load(x, ranges))
    end
    return result
end
