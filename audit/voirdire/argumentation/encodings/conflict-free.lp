% Conflict-free sets: no member attacks a member. Stage extensions are chosen among them.
% Input:  arg(A)       A is an argument
%         att(A,B)     A attacks B
% Output: in(A)        A is a member; one answer set per set
%         defeated(A)  a member attacks A
#defined arg/1. #defined att/2.
{ in(A) } :- arg(A).
defeated(B) :- in(A), att(A,B).
:- in(A), defeated(A).
#show in/1.
