"""The SVM's dual problem, solved along a path of C.

With b = sign * alpha, it is to maximise sign.b - b'Kb / 2, with sum(b) = 0 and each b in its box.
Steps on pairs of rows find which rows are free; Newton steps then settle those together.
"""
