"""PyTorch's recurrent layers, as models use them."""

import torch
from pytorch_cases import case
from torch import nn

STEPS = (2, 5, 3)


@case(STEPS, lstm=nn.LSTM(3, 4, num_layers=2, batch_first=True), fc=nn.Linear(4, 2))
def lstm_stack(m, x):
    return m.fc(m.lstm(x)[0][:, -1])


@case(STEPS, gru=nn.GRU(3, 4, num_layers=2, bidirectional=True, batch_first=True), fc=nn.Linear(8, 2))
def gru_both_ways(m, x):
    return m.fc(m.gru(x)[0])


@case(STEPS, rnn=nn.RNN(3, 4, nonlinearity="relu", bias=False), gru=nn.GRU(4, 2))
def time_first(m, x):
    return m.gru(m.rnn(x)[0])[1][-1]


@case((1, 3, 7), conv=nn.Conv1d(3, 4, 3), lstm=nn.LSTM(4, 2, batch_first=True), out=nn.Conv1d(2, 3, 1))
def between_convolutions(m, x):
    return m.out(m.lstm(m.conv(x).transpose(1, 2))[0].transpose(1, 2))


@case(STEPS, (4, 2, 4), (4, 2, 4), lstm=nn.LSTM(3, 4, num_layers=2, bidirectional=True, batch_first=True))
def lstm_with_states(m, x, h, c):
    y, (h, c) = m.lstm(x, (h, c))
    return y, h, c


@case((2, 3), (2, 4), (2, 4), lstm=nn.LSTMCell(3, 4), gru=nn.GRUCell(4, 4))
def cells(m, x, h, c):
    h_next, c = m.lstm(x, (h, c))
    return m.gru(torch.relu(h_next), h), c


@case((3, 2, 4), cell=nn.LSTMCell(4, 4))
def cell_in_a_loop(m, x):
    state = None
    for step in x.unbind():
        state = m.cell(step, state)
    return state[0]


@case((2, 3, 1), (1, 2, 4), cell=nn.GRUCell(3, 4))
def squeezed_cell(m, x, h):
    return m.cell(x.squeeze(2), h.squeeze(0))
