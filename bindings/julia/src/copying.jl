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

Base.copyto!(target::Stored, values::AbstractArray) = assign!(target, values)
Base.copyto!(target::Stored, source::Stored) = assign!(target, source)

"As `copyto!`, which is ambiguous for values that have a method of their own, such as a sparse matrix."
assign!(out::AbstractArray, values::AbstractArray) = copyto!(out, values)

function assign!(target::Stored, values::AbstractArray)
    part = leading(target, values)
    write_selection!(parent(part), selection_of(part), values)
    return target
end

function assign!(target::Stored, source::Stored)
    part = leading(target, source)
    Base.mightalias(part, source) && return assign!(target, Array(source))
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
    @eval function Base.copyto!(target::$Target, to::CartesianIndices, source::$Source, from::CartesianIndices)
        size(to) == size(from) || throw(ArgumentError("cannot copy a box of size $(size(from)) to $(size(to))"))
        copyto!(view(target, to), view(source, from))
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
