import torch
import torch.nn.functional as F
from torch.autograd import Variable


def optimize(policy, target, states, actions, rewards, following, alive):
    following = Variable(torch.cat(following), volatile=True)
    values = policy(Variable(states)).gather(1, Variable(actions))
    future = Variable(torch.zeros(len(states)))
    future[alive] = target(following).max(1)[0]
    # The loss must not be volatile.
    future.volatile = False
    F.smooth_l1_loss(values, future * 0.99 + Variable(rewards)).backward()


def critic_step(generator, critic, noise):
    noise = Variable(noise, volatile=True)
    fake = Variable(generator(noise).data)
    critic(fake).mean().backward()


def detect_step(net, criterion, images, boxes):
    boxes = [Variable(each, volatile=True) for each in boxes]
    criterion(net(Variable(images)), boxes).backward()


def learn(net, value, following):
    future = net(following)
    future.volatile = False
    (value - future).pow(2).mean().backward()


def act(net, value, following):
    learn(net, value, Variable(following, volatile=True))
