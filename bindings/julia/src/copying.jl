# Copying and filling. `Array`, `collect` and `copy` come here too.

"As many of the first elements of `x` as `source` has."
function leading(x::AbstractArray, source::AbstractArray)
    part = length(x) == length(source) ? x : view(x, firstindex(x) .+ (0:length(source)-1))
    return x isa Stored && size(part) != size(source) ? reshape(part, size(source)) : part
end

function copy_from!(out::AbstractArray, source::Stored)
    read_selection!(leading(out, source), parent(source), selection_of(source))
    return out
end

Base.copyto!(out::AbstractArray, source::Stored) = copy_from!(out, source)
Base.copyto!(out::PermutedDimsArray, source::Stored) = copy_from!(out, source)
Base.copyto!(out::PermutedDimsArray{T,N}, source::Stored{T,N}) where {T,N} = copy_from!(out, source)

function Base.copyto!(target::Stored, values::AbstractArray)
    part = leading(target, values)
    write_selection!(parent(part), selection_of(part), values)
    return target
end

function Base.copyto!(target::Stored, source::Stored)
    part = leading(target, source)
    Base.mightalias(part, source) && return copyto!(target, Array(source))
    for ranges in blocks(part)
        copyto!(view(part, ranges...), load(source, ranges))
    end
    return target
end

for (Target, Source) in ((AbstractArray, Stored), (Stored, AbstractArray), (Stored, Stored))
    @eval function Base.copyto!(target::$Target, to::Integer, source::$Source, from::Integer, count::Integer)
        count >= 0 || throw(ArgumentError("cannot copy $count elements"))
        copyto!(view(target, to:to+count-1), view(source, from:from+count-1))
        return target
    end
end

function Base.fill!(x::Stored{T}, value) where {T}
    if T <: Stringlike
        foreach(ranges -> copyto!(view(x, ranges...), fill(value, map(length, ranges))), blocks(x))
    else
        fill_selection!(parent(x), selection_of(x), value)
    end
    return x
end

Base.permutedims(x::Stored, order) = permutedims(Array(x), order)
