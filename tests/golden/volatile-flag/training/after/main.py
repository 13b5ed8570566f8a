import torch
import torch.nn.functional as F
from torch.autograd import Variable


def optimize(policy, target, states, actions, rewards, following, alive):
    following = Variable(torch.cat(following))
    values = policy(Variable(states)).gather(1, Variable(actions))
    future = Variable(torch.zeros(len(states)))
    with torch.no_grad():
        future[alive] = target(following).max(1)[0]
    # The loss must not be volatile.
    F.smooth_l1_loss(values, future * 0.99 + Variable(rewards)).backward()


def critic_step(generator, critic, noise):
    noise = Variable(noise)
    with torch.no_grad():
        fake = Variable(generator(noise).data)
    critic(fake).mean().backward()


def detect_step(net, criterion, images, boxes):
    boxes = [Variable(each) for each in boxes]
    criterion(net(Variable(images)), boxes).backward()


def learn(net, value, following):
    with torch.no_grad():
        future = net(following)
    (value - future).pow(2).mean().backward()


def act(net, value, following):
    learn(net, value, Variable(following))
