% Grounded semantics (Dung 1995, Definition 20): the least set that holds all that it defends.
% Input:  arg(A)       A is an argument
%         att(A,B)     A attacks B
% Output: in(A)        A is accepted; exactly one answer set
%         defeated(A)  an accepted argument attacks A
#defined arg/1. #defined att/2.
in(A) :- arg(A), defeated(B) : att(B,A).
defeated(B) :- in(A), att(A,B).
#show in/1.
