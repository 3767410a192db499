% A set's range is its members and what they attack. Used with maximal.lp:
% beside complete.lp it gives semi-stable semantics, and beside conflict-free.lp stage semantics.
% Input:  in(A), defeated(A)
% Output: reached(A)  the set that must be maximal
reached(A) :- in(A).
reached(A) :- defeated(A).
