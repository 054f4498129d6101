"`var` and `std` with `dims`, block by block. Statistics would index each element."
module LibZarrStatisticsExt

using LibZarr: Stored, blocks, load, restrict
using Statistics: Statistics

function Statistics.varm(x::Stored{T}, means::AbstractArray; corrected::Bool=true, dims=:) where {T<:Number}
    (dims isa Colon || length(blocks(x)) <= 1) && return Statistics.varm(Array(x), means; corrected, dims)
    sums = zeros(typeof(abs2(zero(T)) / 2), ntuple(d -> d in dims ? 1 : size(x, d), ndims(x)))
    for ranges in blocks(x)
        sum!(abs2, restrict(sums, ranges), load(x, ranges) .- restrict(means, ranges); init=false)
    end
    return sums ./= length(x) ÷ length(sums) - corrected
end

end
