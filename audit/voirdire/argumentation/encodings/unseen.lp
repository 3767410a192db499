% Keep the extensions that accept an argument not seen so far. Solved again and again beside complete.lp,
% it gathers the credulously accepted arguments.
% Input: in(A)
%        seen(A)  set between solves
#external seen(A) : arg(A).
fresh :- in(A), not seen(A).
:- not fresh.
% Taking all the unseen arguments that fit saves a solve for each.
#heuristic in(A) : arg(A), not seen(A). [1,true]
