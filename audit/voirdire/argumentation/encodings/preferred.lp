% Preferred semantics (Dung 1995): a complete extension that no other one contains.
% Used with complete.lp and maximal.lp.
% Input:  in(A)       A is accepted
% Output: reached(A)  the set that must be maximal
reached(A) :- in(A).
