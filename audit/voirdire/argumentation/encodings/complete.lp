% Complete semantics (Dung 1995): a conflict-free set that holds exactly what it defends.
% Input:  arg(A)       A is an argument
%         att(A,B)     A attacks B
% Output: in(A)        A is accepted; one answer set per extension, at least one
%         defeated(A)  an accepted argument attacks A
#defined arg/1. #defined att/2.
{ in(A) } :- arg(A).
defeated(B) :- in(A), att(A,B).
exposed(B) :- att(A,B), not defeated(A).
:- in(A), defeated(A).
:- in(A), exposed(A).
:- arg(A), not in(A), not exposed(A).
#show in/1.
