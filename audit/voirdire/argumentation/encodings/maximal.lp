% The handles by which solver.py climbs to an answer set whose `reached` set is maximal under inclusion.
% Input:  reached(A)
%         asking      from query.lp
% Output: covered(A)  the same set, as a choice, so that each atom keeps a literal that can be assumed
%         climbing    switches on the constraints, added between solves, that rule out the subsets of a set seen
#external climbing. [free]
{ covered(A) } :- arg(A).
:- covered(A), not reached(A).
:- reached(A), not covered(A).
% This only shortens the climb: maximality is proved by a solve that fails.
#heuristic covered(A) : arg(A), not asking. [1,true]
